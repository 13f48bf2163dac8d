package org.ferrule.internal.dropin;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Lengths;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** What a drop-in's pointer can refer to: an array of primitives, a direct buffer, or an array of pointers. */
public final class Targets {
    private static final int QUICK = 64;

    private Targets() {}

    /** Returns the target of a pointer with these two fields. That of a buffer on the heap is its whole array. */
    public static @Nullable Object of(@Nullable Buffer buffer, @Nullable Object @Nullable [] pointers) {
        return buffer == null ? pointers : buffer.isDirect() ? buffer : buffer.array();
    }

    /** Returns a buffer that a pointer can refer to, and refuses any other as JOCL and JCuda do. */
    public static Buffer requireBuffer(@Nullable Buffer buffer) {
        if (buffer == null) {
            throw new IllegalArgumentException("The buffer may not be null");
        } else if (!buffer.isDirect() && !buffer.hasArray()) {
            throw new IllegalArgumentException("The buffer must have an array or be direct");
        }
        return buffer;
    }

    /** Returns the bytes from the start of what {@link #of} gives to the buffer's position. */
    public static long positionOf(Buffer buffer) {
        return (buffer.position() + (buffer.hasArray() ? (long) buffer.arrayOffset() : 0)) * elementSize(buffer);
    }

    public static <T> T[] requirePointers(T @Nullable [] pointers) {
        if (pointers == null) {
            throw new IllegalArgumentException("Pointer may not point to null objects");
        }
        return pointers;
    }

    /** Returns a big-endian view of some bytes of a target, or null unless that is made of bytes. */
    public static @Nullable ByteBuffer bytesOf(@Nullable Object target, long offset, long size) {
        Object whole = target instanceof byte[] array ? ByteBuffer.wrap(array) : target;
        if (!(whole instanceof ByteBuffer bytes)) {
            return null;
        }
        return bytes.duplicate()
                .limit(Math.toIntExact(offset + size))
                .position(Math.toIntExact(offset))
                .slice();
    }

    /** Returns a big-endian view of a driver's memory, or null if a buffer cannot have that size. */
    public static @Nullable ByteBuffer view(long address, long size) {
        boolean fits = address != 0 && size >= 0 && size <= Integer.MAX_VALUE;
        return fits ? HostBuffer.at(address, size).asByteBuffer().duplicate() : null;
    }

    /** The commonest kinds come first. */
    public static long sizeOf(Object target) {
        if (target instanceof Object[] table) {
            return (long) table.length * Long.BYTES;
        } else if (target instanceof int[] ints) {
            return (long) ints.length * Integer.BYTES;
        } else if (target instanceof float[] floats) {
            return (long) floats.length * Float.BYTES;
        }
        return target instanceof Buffer buffer
                ? (long) buffer.capacity() * elementSize(buffer)
                : Lengths.inBytes(target);
    }

    /** Copies a few whole elements of 4 or 8 bytes without a native call. Returns 0 for anything else. */
    static long copyQuickly(Call call, Object array, long offset, long bytes) {
        boolean narrow = array instanceof int[] || array instanceof float[];
        int size = narrow ? Integer.BYTES : Long.BYTES;
        if (bytes > QUICK
                || ((offset | bytes) & (size - 1)) != 0
                || !(narrow || array instanceof long[] || array instanceof double[])) {
            return 0;
        }
        long copy = call.out(bytes);
        int index = (int) (offset >> (narrow ? 2 : 3));
        for (long at = copy; at < copy + bytes; at += size, index++) {
            if (narrow) {
                call.putInt(
                        at,
                        array instanceof int[] ints ? ints[index] : Float.floatToRawIntBits(((float[]) array)[index]));
            } else {
                call.putLong(
                        at,
                        array instanceof long[] longs
                                ? longs[index]
                                : Double.doubleToRawLongBits(((double[]) array)[index]));
            }
        }
        return copy;
    }

    static Object newElementOf(@Nullable Object[] array) {
        Class<?> type = Objects.requireNonNull(array.getClass().getComponentType());
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("An empty slot cannot be filled with a new " + type.getName() + ".", e);
        }
    }

    private static int elementSize(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return 1;
        } else if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
            return Short.BYTES;
        }
        return buffer instanceof LongBuffer || buffer instanceof DoubleBuffer ? Long.BYTES : Integer.BYTES;
    }
}
