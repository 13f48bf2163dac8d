package org.ferrule.opencl;

import org.ferrule.error.UnavailableException;
import org.ferrule.internal.call.Call;

/** A driver takes any eight bytes for a handle, and follows them. */
final class KernelArguments {
    private KernelArguments() {}

    /** Refuses numbers of a handle's size for a parameter that takes a memory object. */
    static void checkData(Call call, CLKernel kernel, int index, long size) {
        if (size == Long.BYTES && takesMemory(call, kernel.address(), index)) {
            throw new IllegalArgumentException("clSetKernelArg: parameter " + index
                    + " is a pointer or an image, but the argument is a number. Pass a CLMem.");
        }
    }

    private static boolean takesMemory(Call call, long kernel, int index) {
        long answer = call.out(Integer.BYTES);
        int question = CLKernelArgInfo.CL_KERNEL_ARG_ADDRESS_QUALIFIER;
        try {
            if (CL.nclGetKernelArgInfo(kernel, index, question, Integer.BYTES, answer, 0) == 0) {
                return call.getInt(answer) != CLKernelArgAddressQualifier.CL_KERNEL_ARG_ADDRESS_PRIVATE;
            }
        } catch (UnavailableException e) {
            return takesNull(kernel, index);
        }
        return takesNull(kernel, index);
    }

    /** Only a pointer does, and is then null. This is for a driver that tells nothing about its parameters. */
    private static boolean takesNull(long kernel, int index) {
        return CL.nclSetKernelArg(kernel, index, Long.BYTES, 0) == 0;
    }
}
