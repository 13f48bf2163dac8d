package org.ferrule.opencl;

import java.util.Arrays;
import org.ferrule.error.DriverException;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.jni.Library;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** A program's logs and binaries. */
final class Programs {
    private Programs() {}

    /** Returns what the compiler said on each device, if it was the compiler that failed. */
    static String logs(CLProgram program, int status) {
        if (status != CLErrorCode.CL_BUILD_PROGRAM_FAILURE
                && status != CLErrorCode.CL_COMPILE_PROGRAM_FAILURE
                && status != CLErrorCode.CL_LINK_PROGRAM_FAILURE) {
            return "";
        }
        StringBuilder logs = new StringBuilder();
        try {
            for (long device : CL.clGetProgramInfoLongs(program, CLProgramInfo.CL_PROGRAM_DEVICES)) {
                logs.append(CL.clGetProgramBuildInfoString(
                        program, new CLDevice(device), CLProgramBuildInfo.CL_PROGRAM_BUILD_LOG));
            }
        } catch (DriverException e) {
            logs.append("The log cannot be had. ").append(e.getMessage());
        }
        return logs.toString();
    }

    /** A link that fails may still make a program, for its log. The caller never sees it, so it is released here. */
    static String logsOfFailedLink(long program, int status) {
        if (program == 0) {
            return "";
        }
        try {
            return logs(new CLProgram(program), status);
        } finally {
            CL.nclReleaseProgram(program);
        }
    }

    /** This one answer is written through pointers that the buffer must hold already, and not all drivers skip null. */
    static void checkQuery(int name, @Nullable HostBuffer answer) {
        for (long at = 0; name == CLProgramInfo.CL_PROGRAM_BINARIES && answer != null && at < answer.size(); at += 8) {
            if (at + Long.BYTES > answer.size() || answer.getLong(at) == 0) {
                throw new IllegalArgumentException("clGetProgramInfo: CL_PROGRAM_BINARIES takes an address for each"
                        + " device. clGetProgramInfoBinaries returns the bytes.");
            }
        }
    }

    static byte[][] binaries(CLProgram program) {
        long[] sizes = CL.clGetProgramInfoLongs(program, CLProgramInfo.CL_PROGRAM_BINARY_SIZES);
        try (Call call = Call.begin("clGetProgramInfo")) {
            long[] binaries = Arrays.stream(sizes).map(call::out).toArray();
            long pointers = call.array("binaries", binaries, 0);
            long size = (long) Long.BYTES * sizes.length;
            int status = CL.nclGetProgramInfo(program.address(), CLProgramInfo.CL_PROGRAM_BINARIES, size, pointers, 0);
            Library.check("opencl", "clGetProgramInfo", status);
            byte[][] bytes = new byte[sizes.length][];
            Arrays.setAll(bytes, i -> Scratch.bytesAt(binaries[i], sizes[i]));
            return bytes;
        }
    }
}
