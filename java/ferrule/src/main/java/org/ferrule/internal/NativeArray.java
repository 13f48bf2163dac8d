package org.ferrule.internal;

/**
 * The engine's arrays. Offsets and sizes are in bytes.
 *
 * <p>A blocking transfer returns 0 when it is done. If earlier work takes long, it copies nothing and returns a new
 * event to wait for before trying again, unless it is told to insist.
 */
public final class NativeArray {
    private NativeArray() {}

    /** Returns 0 if the device is full, or throws for that on the last try. */
    public static native long allocate(long device, long bytes, boolean zeroed, boolean lastTry);

    /** Makes an array of a cl_mem or CUdeviceptr. */
    public static native long adopt(long device, long memory, long bytes);

    /** Returns the cl_mem or CUdeviceptr of a range, which lasts as long as the array. */
    public static native long driverHandle(long array, long offset, long bytes);

    /** Returns what a launch names the array by. */
    public static native long key(long array);

    public static native long size(long array);

    /** Repeats the low {@code size} bytes of {@code bits}. */
    public static native void fill(long queue, long array, long offset, long bytes, long bits, int size);

    public static native void copy(long queue, long from, long fromOffset, long to, long toOffset, long bytes);

    public static native long transferArray(
            long array, long offset, long bytes, boolean upload, boolean insist, Object host, int element, long at);

    public static native long transferMemory(
            long array, long offset, long bytes, boolean upload, boolean insist, long address, boolean pinned);

    /** Returns a new event, until which the memory must stay. */
    public static native long startTransfer(
            long queue, long array, long offset, long bytes, boolean upload, long address);

    public static native void free(long array);
}
