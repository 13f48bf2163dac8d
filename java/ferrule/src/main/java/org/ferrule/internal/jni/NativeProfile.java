package org.ferrule.internal.jni;

/** The engine's profiler, and NVTX. Times are in nanoseconds from the profile's start. */
public final class NativeProfile {
    private NativeProfile() {}

    /** Has a device time all its work until {@link #stop}, and returns a profiler. */
    public static native long start(long device);

    public static native long now(long profiler);

    /** Returns what {@link #intervals} calls the calling thread, or its carrier. */
    public static native long threadNumber();

    /** Has the profile count what has reached a queue since a timed event. */
    public static native void addSince(long queue, long event, String name);

    public static native void stop(long device);

    /** Waits for the work that has been timed, and returns a profile of it. */
    public static native long take(long profiler);

    public static native void freeProfiler(long profiler);

    public static native String[] names(long profile);

    /** Returns a count and a time for each name. */
    public static native long[] totals(long profile);

    /** Returns six numbers for each piece of work: the fields of the engine's {@code Interval}, in their order. */
    public static native long[] intervals(long profile);

    public static native void free(long profile);

    /** Returns whether a profiler or NVIDIA's library takes ranges. */
    public static native boolean hasNvtx();

    public static native long startNvtxRange(String name);

    public static native void endNvtxRange(long range);
}
