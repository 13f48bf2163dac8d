package jcuda;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.ferrule.internal.dropin.Targets;
import org.jspecify.annotations.Nullable;

/** A {@code void*}: to an array, a buffer, other pointers, or memory that CUDA has allocated. */
public class Pointer extends NativePointerObject {
    // The native code of add-ons such as JCusparse reads these three fields, so they keep JCuda's names and types.
    // At most one of the first two is set. An array of primitives is wrapped in a buffer.
    private @Nullable Buffer buffer;
    private @Nullable NativePointerObject @Nullable [] pointers;
    private long byteOffset;

    /** Makes a null pointer, for a function to fill. */
    public Pointer() {}

    /** Points to an address. */
    protected Pointer(long nativePointerValue) {
        super(nativePointerValue);
    }

    /** Points to the same place as another. */
    protected Pointer(Pointer other) {
        this(other, 0);
    }

    /** Points so many bytes further than another. */
    protected Pointer(Pointer other, long byteOffset) {
        super(other);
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

    /** Points to pointers or handles, which are read when a call is made. One that writes them changes them in place. */
    public static Pointer to(@Nullable NativePointerObject @Nullable ... pointers) {
        return new Pointer(Targets.requirePointers(pointers));
    }

    /** Returns a new pointer, so many bytes further on. */
    public Pointer withByteOffset(long byteOffset) {
        return new Pointer(this, byteOffset);
    }

    /** Returns a view of all the bytes that {@link #getByteBuffer(long, long)} has. */
    public @Nullable ByteBuffer getByteBuffer() {
        Object target = target();
        return target == null ? null : getByteBuffer(0, Targets.sizeOf(target));
    }

    /**
     * Returns a view in native order of some of the bytes that this was made for, counted from their start. It is null
     * unless those are a {@code byte[]}, a {@code ByteBuffer} or host memory under 2 GiB that CUDA has allocated.
     */
    public @Nullable ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
        ByteBuffer bytes = Targets.bytesOf(target(), byteOffset, byteSize);
        return bytes == null ? null : bytes.order(ByteOrder.nativeOrder());
    }

    /** Returns how far this is from the start of its memory. */
    protected long getByteOffset() {
        return byteOffset;
    }

    @Override
    public String toString() {
        Object target = target();
        String place = target == null || getNativePointer() != 0
                ? "nativePointer=0x" + Long.toHexString(getNativePointer())
                : target.getClass().getSimpleName();
        return "Pointer[" + place + ",byteOffset=" + byteOffset + "]";
    }

    private @Nullable Object target() {
        return Targets.of(buffer, pointers);
    }
}
