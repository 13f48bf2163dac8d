package org.ferrule.internal.jni;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** The engine's host memory, and unchecked access to any address. */
public final class NativeHost {
    private NativeHost() {}

    /** Returns the most threads that one copy may use, including the calling thread. */
    public static native int transferThreads();

    public static native long allocate(long bytes);

    /** Like {@link #allocate}, for memory that may stay mapped for long after it has been released. */
    public static native long allocateDiscardable(long bytes);

    public static native long allocatePinned(long device, long bytes);

    /** Returns another handle to the same memory, which stays mapped until all its handles are freed. */
    public static native long share(long memory);

    public static native long address(long memory);

    /** Returns whether {@link #release} can give the pages back while they stay mapped. */
    public static native boolean canDiscard(long memory);

    /**
     * Frees a handle when the copies in a history are done, and first gives the pages back if asked to. It does not wait.
     *
     * @param history is 0 if the memory has never been copied asynchronously
     */
    public static native void release(long memory, long history, boolean discard);

    public static native long newHistory();

    /** Returns a new event for a copy that an access to the range must wait for, or 0 if there is none. */
    public static native long copyBefore(long history, long offset, long bytes, boolean write);

    /** Like {@link #copyBefore}, but only for the copies of other devices than this one. */
    public static native long copyElsewhere(long history, long device, long offset, long bytes, boolean write);

    /** Returns whether all copies so far are known to be done. */
    public static native boolean isIdle(long history);

    public static native void freeHistory(long history);

    /** Returns whether a buffer is a view of a memory segment. {@code fieldType} is the JDK's descriptor of that field. */
    public static native boolean hasSegment(Buffer buffer, String fieldType);

    /** Acquires or releases the arena of a buffer, if it has one. It needs JDK 21 or later. */
    public static native void holdSession(Buffer buffer, boolean acquire);

    public static native void free(long memory);

    public static native ByteBuffer window(long address, int bytes);

    public static native long addressOf(Buffer direct);

    /** Returns the number of bytes before the first zero. */
    public static native long textLength(long address);

    public static native void copyArray(
            long address, long bytes, boolean fromArray, Object array, int element, long at);

    /** Copies whole elements between two different arrays of numbers. The offsets are in bytes. */
    public static native void copyBetweenArrays(
            Object from, int fromElement, long fromOffset, Object to, int toElement, long toOffset, long bytes);

    /** The ranges may overlap. */
    public static native void copy(long from, long to, long bytes);

    public static byte getByte(long address) {
        return (byte) get(address, Byte.BYTES);
    }

    public static void putByte(long address, byte value) {
        put(address, Byte.BYTES, value);
    }

    public static short getShort(long address) {
        return (short) get(address, Short.BYTES);
    }

    public static void putShort(long address, short value) {
        put(address, Short.BYTES, value);
    }

    public static int getInt(long address) {
        return (int) get(address, Integer.BYTES);
    }

    public static void putInt(long address, int value) {
        put(address, Integer.BYTES, value);
    }

    public static long getLong(long address) {
        return get(address, Long.BYTES);
    }

    public static void putLong(long address, long value) {
        put(address, Long.BYTES, value);
    }

    public static float getFloat(long address) {
        return Float.intBitsToFloat(getInt(address));
    }

    public static void putFloat(long address, float value) {
        put(address, Float.BYTES, Float.floatToRawIntBits(value));
    }

    public static double getDouble(long address) {
        return Double.longBitsToDouble(getLong(address));
    }

    public static void putDouble(long address, double value) {
        put(address, Double.BYTES, Double.doubleToRawLongBits(value));
    }

    private static long get(long address, int size) {
        Library.load();
        return peek(address, size);
    }

    private static void put(long address, int size, long bits) {
        Library.load();
        poke(address, size, bits);
    }

    private static native long peek(long address, int size);

    private static native void poke(long address, int size, long bits);
}
