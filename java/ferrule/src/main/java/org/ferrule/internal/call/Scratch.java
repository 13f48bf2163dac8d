package org.ferrule.internal.call;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.function.LongFunction;
import org.ferrule.internal.host.ScratchMemory;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;
import org.jspecify.annotations.Nullable;

/** Reads and writes the native memory of one C call by address. */
public abstract class Scratch extends ScratchMemory {
    private static final int BLOCK_BYTES = 2048;

    Scratch() {
        super(BLOCK_BYTES);
    }

    /** Returns the text up to the first zero, or none for the address 0. */
    public static String textAt(long address) {
        return address == 0 ? "" : new String(bytesAt(address, NativeHost.textLength(address)), StandardCharsets.UTF_8);
    }

    public static byte[] bytesAt(long address, long size) {
        byte[] bytes = new byte[Math.toIntExact(size)];
        NativeHost.copyArray(address, size, false, bytes, Element.BYTE.code(), 0);
        return bytes;
    }

    /** Takes zeroed memory. It has at least 16 bytes, which is enough for any attribute. */
    public final long out(long bytes) {
        return take(bytes >= 0 && bytes <= BLOCK_BYTES ? bytes : Extents.checked(bytes));
    }

    /** Takes memory for a number. C may read fewer than its 8 bytes, since the low ones come first. */
    public final long value(long bits) {
        long address = out(Long.BYTES);
        putLong(address, bits);
        return address;
    }

    public final long value(float number) {
        return value((long) Float.floatToRawIntBits(number));
    }

    public final long value(double number) {
        return value(Double.doubleToRawLongBits(number));
    }

    public final byte getByte(long address) {
        return NativeHost.getByte(address);
    }

    public final short getShort(long address) {
        return NativeHost.getShort(address);
    }

    public final int getInt(long address) {
        return holds(address, Integer.BYTES) ? block().getInt(indexOf(address)) : NativeHost.getInt(address);
    }

    public final long getLong(long address) {
        return holds(address, Long.BYTES) ? block().getLong(indexOf(address)) : NativeHost.getLong(address);
    }

    public final float getFloat(long address) {
        return Float.intBitsToFloat(getInt(address));
    }

    public final double getDouble(long address) {
        return Double.longBitsToDouble(getLong(address));
    }

    public final void putByte(long address, byte value) {
        NativeHost.putByte(address, value);
    }

    public final void putShort(long address, short value) {
        NativeHost.putShort(address, value);
    }

    public final void putFloat(long address, float value) {
        putInt(address, Float.floatToRawIntBits(value));
    }

    public final void putInt(long address, int value) {
        if (holds(address, Integer.BYTES)) {
            block().putInt(indexOf(address), value);
        } else {
            NativeHost.putInt(address, value);
        }
    }

    public final void putLong(long address, long value) {
        if (holds(address, Long.BYTES)) {
            block().putLong(indexOf(address), value);
        } else {
            NativeHost.putLong(address, value);
        }
    }

    /** Writes an array of primitives. */
    public final void putArray(long address, Object array) {
        long bytes = Lengths.inBytes(array);
        if (array instanceof long[] longs && holds(address, bytes)) {
            for (int i = 0; i < longs.length; i++) {
                block().putLong(indexOf(address) + i * Long.BYTES, longs[i]);
            }
        } else if (array instanceof byte[] small && holds(address, bytes)) {
            block().put(indexOf(address), small);
        } else if (bytes > 0) {
            NativeHost.copyArray(
                    address,
                    bytes,
                    true,
                    array,
                    Element.ofArray(array.getClass()).code(),
                    0);
        }
    }

    /** Fills an array of primitives, unless it is null. */
    public final void getArray(long address, @Nullable Object array) {
        if (array != null && Array.getLength(array) > 0) {
            int element = Element.ofArray(array.getClass()).code();
            NativeHost.copyArray(address, Lengths.inBytes(array), false, array, element, 0);
        }
    }

    /** Fills an array of primitives, and returns it. */
    public final <A> A filled(long address, A array) {
        getArray(address, array);
        return array;
    }

    /** Fills an array, unless it is null, with what is read at the address of each element. */
    public final <T> void getHandles(long address, T @Nullable [] handles, int size, LongFunction<@Nullable T> read) {
        for (int i = 0; handles != null && i < handles.length; i++) {
            handles[i] = read.apply(address + (long) i * size);
        }
    }
}
