package org.ferrule.internal.jni;

/**
 * The engine's arrays. Offsets and sizes are in bytes.
 *
 * <p>A blocking copy returns 0 when it is done. If earlier work takes long, it returns a transfer that keeps the copy's
 * place in the order. The array and the host's memory must then stay until that transfer has been freed.
 */
public final class NativeArray {
    /** The file's side of a transfer. */
    public interface FilePart {
        /** Copies one piece from or to an address, on any thread. It throws nothing, and returns false if it has failed. */
        boolean copy(long offset, long address, long bytes);
    }

    private NativeArray() {}

    /** Returns 0 if the device is full. */
    public static native long allocate(long device, long bytes, boolean zeroed);

    /** Returns an array of one byte without any memory, which stands for something else in the order of work. */
    public static native long token(long device);

    /** Makes an array of a cl_mem or CUdeviceptr. */
    public static native long adopt(long device, long memory, long bytes);

    /** Prepares an array for code that uses its raw handle. Returns 0, or a new event to wait for before calling again. */
    public static native long expose(long array);

    /** Returns a number that is different once other work has been given that writes any part of the array. */
    public static native long writeCount(long array);

    /** Returns the cl_mem or CUdeviceptr of a range, which lasts as long as the array. */
    public static native long driverHandle(long array, long offset, long bytes);

    /** Returns what a launch names the array by. */
    public static native long key(long array);

    public static native long size(long array);

    /** Repeats the low {@code size} bytes of {@code bits}. */
    public static native void fill(long queue, long array, long offset, long bytes, long bits, int size);

    /** Fills a range with copies of the whole array {@code element}, as one piece of work. */
    public static native void repeat(long queue, long element, long array, long offset, long bytes);

    public static native void copy(long queue, long from, long fromOffset, long to, long toOffset, long bytes);

    public static native long transferArray(
            long array, long offset, long bytes, boolean upload, Object host, int element, long at);

    public static native long transferMemory(
            long array, long offset, long bytes, boolean upload, long address, boolean pinned);

    public static native long transferFile(long array, long offset, long bytes, boolean upload, FilePart file);

    /** Enqueues a copy between the queue's device and another. Returns false, and does nothing, if neither can reach the other. */
    public static native boolean copyDirectly(
            long queue, long from, long fromOffset, long to, long toOffset, long bytes);

    /** Makes a blocking copy between two devices, through the host. */
    public static native long transferBetween(long from, long fromOffset, long to, long toOffset, long bytes);

    /** Returns 0 when the copy is done, or a new event to wait for before calling again. */
    public static native long advanceTransfer(long transfer);

    /** Returns true if nothing has been copied, and false if it was too late and the copy is done. */
    public static native boolean cancelTransfer(long transfer);

    public static native void freeTransfer(long transfer);

    /** Enqueues a copy with the host memory that {@code history} is for, and returns a new event after it. */
    public static native long startTransfer(
            long queue,
            long array,
            long offset,
            long bytes,
            boolean upload,
            long history,
            long hostOffset,
            long address);

    public static native void free(long array);
}
