package org.jocl;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.ferrule.internal.dropin.Targets;
import org.jspecify.annotations.Nullable;

/** A {@code void*}: to an array, a buffer, handles, other pointers, or memory of the driver's. */
public class Pointer extends NativePointerObject {
    /** Makes a null pointer. */
    public Pointer() {}

    /** Points to a buffer, as {@link #to(Buffer)} does. */
    protected Pointer(Buffer buffer) {
        this(Targets.requireBuffer(buffer), 0);
    }

    /** Points to the same place as another. */
    protected Pointer(Pointer other) {
        this(other, 0);
    }

    /** Points so many bytes further than another. */
    protected Pointer(Pointer other, long byteOffset) {
        this.nativePointer = other.nativePointer;
        this.buffer = other.buffer;
        this.pointers = other.pointers;
        this.byteOffset = other.byteOffset + byteOffset;
    }

    private Pointer(Buffer buffer, long byteOffset) {
        this.buffer = buffer;
        this.byteOffset = byteOffset;
    }

    private Pointer(@Nullable NativePointerObject[] pointers) {
        this.pointers = pointers;
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(byte[] values) {
        return new Pointer(ByteBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(char[] values) {
        return new Pointer(CharBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(short[] values) {
        return new Pointer(ShortBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(int[] values) {
        return new Pointer(IntBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(float[] values) {
        return new Pointer(FloatBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(long[] values) {
        return new Pointer(LongBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(double[] values) {
        return new Pointer(DoubleBuffer.wrap(Objects.requireNonNull(values, "values")), 0);
    }

    /** Points to the start of a direct buffer, or of the whole array behind another. The position does not count. */
    public static Pointer to(Buffer buffer) {
        return new Pointer(Targets.requireBuffer(buffer), 0);
    }

    /** Points to where a buffer's position is now. */
    public static Pointer toBuffer(Buffer buffer) {
        return new Pointer(Targets.requireBuffer(buffer), Targets.positionOf(buffer));
    }

    /** Points to one handle or pointer, which a call that writes it changes in place. */
    public static Pointer to(NativePointerObject pointer) {
        return to(pointer == null ? null : new NativePointerObject[] {pointer});
    }

    /** Points to handles or pointers. A call that writes them changes them in place, and fills empty slots. */
    public static Pointer to(@Nullable NativePointerObject @Nullable ... pointers) {
        return new Pointer(Targets.requirePointers(pointers));
    }

    /** Returns a new pointer, so many bytes further on. */
    public Pointer withByteOffset(long byteOffset) {
        return new Pointer(this, byteOffset);
    }

    /**
     * Returns a big-endian view of some of the bytes that this was made for, counted from their start. It is null unless
     * those are a {@code byte[]}, a {@code ByteBuffer} or shared virtual memory.
     */
    public @Nullable ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
        return Targets.bytesOf(target(), byteOffset, byteSize);
    }
}
