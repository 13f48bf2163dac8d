package org.ferrule.internal;

import org.jspecify.annotations.Nullable;

/** The engine's devices. A back end is {@code cuda} or {@code opencl}. */
public final class NativeDevice {
    private NativeDevice() {}

    /** Returns null beyond the last device. */
    public static native @Nullable DeviceFacts describe(String backend, int index);

    /** Returns why the back end has no more devices, and what to install. */
    public static native String[] misses(String backend);

    public static native long open(String id);

    /** Opens a device on a context that other code has made. Returns 0 for a device that is not listed. */
    public static native long around(String backend, long device, long context);

    /** Returns the cl_device_id or CUdevice. */
    public static native long driverHandle(long device);

    /** Returns the cl_context or CUcontext. */
    public static native long driverContext(long device);

    /** Makes the device refuse all further work. */
    public static native void shut(long device);

    /** Returns a new event for each queue that has work pending. */
    static native long[] pending(long device);

    public static native void free(long device);
}
