package org.jocl;

import static org.ferrule.opencl.CL.clGetProgramBuildInfoString;
import static org.ferrule.opencl.CL.clGetProgramInfoLongs;
import static org.jocl.Args.addressOf;

import java.util.Arrays;
import org.ferrule.error.DriverException;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLProgram;
import org.jspecify.annotations.Nullable;

/** A program's source, binaries and logs. */
final class Programs {
    private Programs() {}

    /** Programs give lengths in characters, which are not UTF-8's bytes. So they are applied here, and C gets none. */
    static long sources(Args args, int count, String[] strings, long @Nullable [] lengths) {
        String[] cut = args.require("strings", strings).clone();
        for (int i = 0; lengths != null && i < Math.min(cut.length, lengths.length); i++) {
            if (cut[i] != null && lengths[i] > 0 && lengths[i] < cut[i].length()) {
                cut[i] = cut[i].substring(0, (int) lengths[i]);
            }
        }
        return args.texts("strings", cut, count);
    }

    static long binaries(Args args, int count, byte[][] binaries, long @Nullable [] lengths) {
        Pointer[] pointers = Arrays.stream(args.require("binaries", binaries))
                .map(Pointer::to)
                .toArray(Pointer[]::new);
        return args.buffers("binaries", pointers, args.require("lengths", lengths), count, false);
    }

    /** The driver is not told how much room each binary has. */
    static void checkBinaries(Args args, @Nullable cl_program program, int name, @Nullable Pointer value) {
        Object[] targets = name == CL.CL_PROGRAM_BINARIES && value != null ? args.pointedTo(value) : null;
        if (targets != null) {
            args.statusOf(() -> {
                long[] sizes = clGetProgramInfoLongs(new CLProgram(addressOf(program)), CL.CL_PROGRAM_BINARY_SIZES);
                for (int i = 0; i < Math.min(sizes.length, targets.length); i++) {
                    if (targets[i] != null) {
                        args.need("param_value[" + i + "]", targets[i], sizes[i]);
                    }
                }
            });
        }
    }

    /** Returns each device's log on lines of its own, or nothing if the program has none to give. */
    static String logs(@Nullable cl_program program) {
        CLProgram built = new CLProgram(addressOf(program));
        StringBuilder text = new StringBuilder();
        try {
            long[] devices = clGetProgramInfoLongs(built, CL.CL_PROGRAM_DEVICES);
            for (int i = 0; i < devices.length; i++) {
                text.append("\nBuild log for device ").append(i).append(":\n");
                text.append(clGetProgramBuildInfoString(built, new CLDevice(devices[i]), CL.CL_PROGRAM_BUILD_LOG));
            }
            return text.toString();
        } catch (DriverException e) {
            return "";
        }
    }
}
