package org.jocl;

import static org.ferrule.opencl.CL.nclEnqueueNativeKernel;
import static org.ferrule.opencl.CL.nclSetKernelArg;
import static org.jocl.Args.addressOf;

import org.ferrule.internal.jni.NativeHost;
import org.ferrule.opencl.CLKernel;
import org.jspecify.annotations.Nullable;

/** A kernel's arguments, and kernels that are Java. */
final class Kernels {
    private Kernels() {}

    static int clSetKernelArg(Args args, @Nullable cl_kernel kernel, int index, long size, @Nullable Pointer value) {
        long address = value == null ? 0 : argument(args, value, size);
        if (size == Long.BYTES && value != null && value.buffer != null) {
            // A driver would take a number for a memory object and follow it, which the checked form refuses.
            long bits = args.call.getLong(address);
            if (bits != 0) {
                return args.statusOf(
                        () -> org.ferrule.opencl.CL.clSetKernelArg(new CLKernel(addressOf(kernel)), index, bits));
            }
        }
        return nclSetKernelArg(addressOf(kernel), index, size, address);
    }

    /** The function gets the program's own object. Memory objects are passed on, but it cannot see their addresses. */
    static int clEnqueueNativeKernel(
            Args args,
            cl_command_queue queue,
            EnqueueNativeKernelFunction function,
            @Nullable Object data,
            long size,
            int count,
            cl_mem @Nullable [] memories,
            Pointer @Nullable [] places,
            int waits,
            cl_event @Nullable [] waitList,
            @Nullable cl_event event) {
        args.require("user_func", function);
        long list = memories == null ? 0 : args.handles("mem_list", memories, count);
        long entry = Callbacks.once(args, "cl_native_kernel", frame -> function.function(data));
        // The block that the driver copies has the callback's id, and then a place for each address.
        long bytes = Long.BYTES * (1L + count);
        long block = args.call.out(bytes);
        long table = list == 0 ? 0 : args.call.out(bytes);
        args.call.putLong(block, args.call.callbackId());
        for (long at = 0; list != 0 && at < bytes - Long.BYTES; at += Long.BYTES) {
            args.call.putLong(block + Long.BYTES + at, args.call.getLong(list + at));
            args.call.putLong(table + at, block + Long.BYTES + at);
        }
        return nclEnqueueNativeKernel(
                addressOf(queue),
                entry,
                block,
                bytes,
                count,
                list,
                table,
                waits,
                args.events(waits, waitList),
                args.event(event));
    }

    /** A vector of 3 has the size of one of 4, but programs pass 3 numbers. The fourth is then zero. */
    private static long argument(Args args, Pointer value, long size) {
        long present = args.available(value);
        if (present >= size || 4 * present != 3 * size) {
            return args.pointer("arg_value", value, size, false);
        }
        long padded = args.call.out(size);
        NativeHost.copy(args.pointer("arg_value", value, present, false), padded, present);
        return padded;
    }
}
