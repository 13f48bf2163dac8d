package org.ferrule;

import org.jspecify.annotations.Nullable;

/**
 * What an image's pixels are: 1, 2 or 4 channels of one type, which are red, green, blue and alpha in that order.
 *
 * @param <A> the Java array type that holds the channels
 */
public final class ImageFormat<A> {
    /** In the order of the engine's {@code Reading}. */
    enum Reading {
        SIGNED,
        UNSIGNED,
        NORMALIZED,
        FLOAT
    }

    final Reading reading;
    private final String factory;
    private final Class<A> type;
    private final int channels;

    private ImageFormat(String factory, Class<A> type, Reading reading, int channels) {
        if (channels != 1 && channels != 2 && channels != 4) {
            throw new IllegalArgumentException("An image has 1, 2 or 4 channels, not " + channels + ".");
        }
        this.factory = factory;
        this.type = type;
        this.reading = reading;
        this.channels = channels;
    }

    /** Returns a format of floats. */
    public static ImageFormat<float[]> floats(int channels) {
        return new ImageFormat<>("floats", float[].class, Reading.FLOAT, channels);
    }

    /** Returns a format of the bits of half-precision numbers, which kernels read as floats. */
    public static ImageFormat<short[]> halves(int channels) {
        return new ImageFormat<>("halves", short[].class, Reading.FLOAT, channels);
    }

    /** Returns a format of unsigned bytes, which kernels read as floats from 0 to 1. */
    public static ImageFormat<byte[]> normalizedBytes(int channels) {
        return new ImageFormat<>("normalizedBytes", byte[].class, Reading.NORMALIZED, channels);
    }

    /** Returns a format of unsigned shorts, which kernels read as floats from 0 to 1. */
    public static ImageFormat<short[]> normalizedShorts(int channels) {
        return new ImageFormat<>("normalizedShorts", short[].class, Reading.NORMALIZED, channels);
    }

    /** Returns a format of signed bytes. */
    public static ImageFormat<byte[]> bytes(int channels) {
        return new ImageFormat<>("bytes", byte[].class, Reading.SIGNED, channels);
    }

    /** Returns a format of unsigned bytes. */
    public static ImageFormat<byte[]> unsignedBytes(int channels) {
        return new ImageFormat<>("unsignedBytes", byte[].class, Reading.UNSIGNED, channels);
    }

    /** Returns a format of signed shorts. */
    public static ImageFormat<short[]> shorts(int channels) {
        return new ImageFormat<>("shorts", short[].class, Reading.SIGNED, channels);
    }

    /** Returns a format of unsigned shorts. */
    public static ImageFormat<short[]> unsignedShorts(int channels) {
        return new ImageFormat<>("unsignedShorts", short[].class, Reading.UNSIGNED, channels);
    }

    /** Returns a format of signed ints. */
    public static ImageFormat<int[]> ints(int channels) {
        return new ImageFormat<>("ints", int[].class, Reading.SIGNED, channels);
    }

    /** Returns a format of unsigned ints. */
    public static ImageFormat<int[]> unsignedInts(int channels) {
        return new ImageFormat<>("unsignedInts", int[].class, Reading.UNSIGNED, channels);
    }

    /** Returns the Java array type that holds the channels. */
    public Class<A> type() {
        return type;
    }

    /** Returns the number of channels in a pixel. */
    public int channels() {
        return channels;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ImageFormat<?> format && factory.equals(format.factory) && channels == format.channels;
    }

    @Override
    public int hashCode() {
        return 31 * factory.hashCode() + channels;
    }

    @Override
    public String toString() {
        return factory + "(" + channels + ")";
    }
}
