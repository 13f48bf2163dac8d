package org.ferrule.opencl;

import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Upcall;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** A native kernel gets no user data, only a copy of its arguments. So the callback's id and their size go first. */
final class NativeKernels {
    private static final int HEADER = 2 * Long.BYTES;

    private NativeKernels() {}

    static long size(byte[] arguments) {
        return HEADER + (long) arguments.length;
    }

    static long pack(Call call, byte[] arguments) {
        long block = call.out(size(arguments));
        call.putLong(block, call.callbackId());
        call.putLong(block + Long.BYTES, arguments.length);
        call.putArray(block + HEADER, arguments);
        return block;
    }

    /** Turns the offsets at which the driver is to put each buffer's address into addresses. */
    static long places(
            Call call, long block, int size, int @Nullable [] offsets, int count, CLMem @Nullable [] buffers) {
        if (count > 0 && (offsets == null || buffers == null)) {
            throw call.refuse("mem_list and args_mem_loc go together.");
        }
        long places = call.room("args_mem_loc", offsets, count, Long.BYTES);
        for (int i = 0; offsets != null && buffers != null && i < count; i++) {
            if (offsets[i] < 0 || offsets[i] > size - Long.BYTES) {
                throw call.refuse(
                        "an address at byte " + offsets[i] + " does not lie within " + size + " bytes of args.");
            }
            call.putLong(block + HEADER + offsets[i], buffers[i].address());
            call.putLong(places + (long) Long.BYTES * i, block + HEADER + offsets[i]);
        }
        return places;
    }

    static HostBuffer arguments(Upcall.Frame frame, long block) {
        return frame.view(block + HEADER, NativeHost.getLong(block + Long.BYTES));
    }
}
