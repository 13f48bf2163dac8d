package org.ferrule.internal.jni;

/** The engine's images. A sampler's code is its edge times 4, plus 2 if it is linear, plus 1 if it is normalized. */
public final class NativeImage {
    /** The code for no sampler. */
    public static final int UNSAMPLED = -1;

    private NativeImage() {}

    /** A side beyond its dimensions is 0. The pixels are whatever the memory held. Returns 0 if the device is full. */
    public static native long create(
            long device,
            int reading,
            int channelSize,
            int channels,
            int width,
            int height,
            int depth,
            boolean isArray,
            int access);

    /** Returns what a launch names the image by. */
    public static native long key(long image);

    /** Returns what a kernel gets, which lasts as long as the image. */
    public static native long handle(long image, int sampler);

    /** Returns a cl_sampler, which lasts as long as the device. */
    public static native long sampler(long device, int sampler);

    /** Enqueues a copy from or to a range of an array, which has the image's size. */
    public static native void copy(long queue, long image, boolean upload, long array, long offset, long bytes);

    public static native void free(long image);
}
