package jcuda;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.ferrule.internal.dropin.Targets;
import org.jspecify.annotations.Nullable;

/** A {@code void*}: to an array, a buffer, other pointers, or memory that CUDA has allocated. */
public class Pointer extends NativePointerObject {
    /** An array of primitives, a direct buffer, or an array of pointers and handles. */
    private @Nullable Object target;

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
        this.target = other.target;
        this.byteOffset = other.byteOffset + byteOffset;
    }

    private Pointer(Object target, long byteOffset) {
        this.target = target;
        this.byteOffset = byteOffset;
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(byte[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(char[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(short[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(int[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(float[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(long[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to an array, which is read when a call is made. */
    public static Pointer to(double[] values) {
        return new Pointer(Objects.requireNonNull(values, "values"), 0);
    }

    /** Points to the start of a direct buffer, or of the whole array behind another. The position does not count. */
    public static Pointer to(Buffer buffer) {
        return new Pointer(Targets.of(buffer), 0);
    }

    /** Points to where a buffer's position is now. */
    public static Pointer toBuffer(Buffer buffer) {
        return new Pointer(Targets.of(buffer), Targets.positionOf(buffer));
    }

    /** Points to pointers or handles, which are read when a call is made. One that writes them changes them in place. */
    public static Pointer to(@Nullable NativePointerObject @Nullable ... pointers) {
        return new Pointer(Targets.requirePointers(pointers), 0);
    }

    /** Returns a new pointer, so many bytes further on. */
    public Pointer withByteOffset(long byteOffset) {
        return new Pointer(this, byteOffset);
    }

    /** Returns a view of all the bytes that {@link #getByteBuffer(long, long)} has. */
    public @Nullable ByteBuffer getByteBuffer() {
        return target == null ? null : getByteBuffer(0, Targets.sizeOf(target));
    }

    /**
     * Returns a view in native order of some of the bytes that this was made for, counted from their start. It is null
     * unless those are a {@code byte[]}, a {@code ByteBuffer} or host memory under 2 GiB that CUDA has allocated.
     */
    public @Nullable ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
        ByteBuffer bytes = Targets.bytesOf(target, byteOffset, byteSize);
        return bytes == null ? null : bytes.order(ByteOrder.nativeOrder());
    }

    /** Returns how far this is from the start of its memory. */
    protected long getByteOffset() {
        return byteOffset;
    }

    @Override
    public String toString() {
        String place = target == null || getNativePointer() != 0
                ? "nativePointer=0x" + Long.toHexString(getNativePointer())
                : target.getClass().getSimpleName();
        return "Pointer[" + place + ",byteOffset=" + byteOffset + "]";
    }
}
