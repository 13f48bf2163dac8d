package org.ferrule.internal.jni;

import org.jspecify.annotations.Nullable;

/** The engine's devices. A back end is {@code cuda} or {@code opencl}. */
public final class NativeDevice {
    public static final long NO_LIMIT = -1;

    private NativeDevice() {}

    /** Returns null beyond the last device. */
    public static native @Nullable DeviceFacts describe(String backend, int index);

    /** Returns why the back end has no more devices, and what to install. */
    public static native String[] misses(String backend);

    /** {@code limit} is the most bytes that the device may hold, or {@link #NO_LIMIT}. */
    public static native long open(String id, long limit);

    /** Opens a device on a context that other code has made. Returns 0 for a device that is not listed. */
    public static native long around(String backend, long device, long context);

    /** Returns the cl_device_id or CUdevice. */
    public static native long driverHandle(long device);

    /** Returns the cl_context or CUcontext. */
    public static native long driverContext(long device);

    public static native void trim(long device);

    /** Returns -1 if the driver does not tell. */
    public static native long freeMemory(long device);

    public static native long pooledBytes(long device);

    /** Throws the exception that says why {@code bytes} could not be allocated. */
    public static native void failAllocation(long device, long bytes);

    /** Makes the device refuse all further work. */
    public static native void shut(long device);

    /** Returns a new event for each queue that has work pending. */
    public static native long[] pending(long device);

    public static native void free(long device);
}
