package org.ferrule.internal.jni;

/** The engine's prepared launches and graphs. A queue of 0 is the default one, and one thread has a recording at a time. */
public final class NativeGraph {
    private NativeGraph() {}

    /** {@code index} counts as a {@code Launch} does, and the launch has that argument. */
    public static native void set(long launch, int index, int element, long bits);

    public static native void launch(long launch, long queue);

    public static native void freeLaunch(long launch);

    /** Returns a recording, which either {@link #finish} or {@link #abandon} frees. */
    public static native long begin(long device);

    public static native void addLaunch(long recording, long launch);

    public static native void addFill(long recording, long array, long offset, long bytes, long bits, int size);

    public static native void addCopy(long recording, long from, long fromOffset, long to, long toOffset, long bytes);

    public static native void addTransfer(
            long recording,
            long array,
            long offset,
            long bytes,
            boolean upload,
            long history,
            long hostOffset,
            long address);

    public static native void addRepeat(long recording, long element, long array, long offset, long bytes);

    public static native void addImageCopy(
            long recording, long image, boolean upload, long array, long offset, long bytes);

    /** Returns a CUDA stream that captures a library's call. A call that has not been ended is left out. */
    public static native long beginCall(long recording);

    /** Takes the call's arrays as {@link NativeQueue#touch} does. */
    public static native void endCall(long recording, String name, long[] regions, int readOnlyCount);

    public static native long finish(long recording);

    public static native void abandon(long recording);

    public static native void replay(long graph, long queue);

    public static native void free(long graph);
}
