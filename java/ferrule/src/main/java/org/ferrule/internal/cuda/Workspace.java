package org.ferrule.internal.cuda;

import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.interop.ObjectAccess;

/** An array in which a library keeps what it needs only during a call. */
record Workspace(DeviceArray<byte[]> array, CUdeviceptr start) {
    /** NVIDIA's libraries expect a workspace to be aligned as an allocation is. */
    private static final long ALIGNMENT = 256;

    static Workspace of(DeviceArray<byte[]> array) {
        return new Workspace(array, new CUdeviceptr(ObjectAccess.get().borrowedMemoryOf("cuda", array)));
    }

    /** Returns the bytes that parts of these sizes take together. It is never 0, so no part's address is null. */
    static long bytesFor(long[] sizes) {
        long bytes = 0;
        for (long size : sizes) {
            bytes += aligned(size);
        }
        return Math.max(bytes, ALIGNMENT);
    }

    /** Returns the address of each part. */
    CUdeviceptr[] split(long[] sizes) {
        CUdeviceptr[] parts = new CUdeviceptr[sizes.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = i == 0 ? start : parts[i - 1].plus(aligned(sizes[i - 1]));
        }
        return parts;
    }

    private static long aligned(long size) {
        return (size + ALIGNMENT - 1) & -ALIGNMENT;
    }
}
