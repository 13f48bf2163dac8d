package jcuda;

import org.jspecify.annotations.Nullable;

/** A handle or a pointer. Two are equal if they have the same class and the same base address. */
public abstract class NativePointerObject {
    /** Programs read this field by reflection, and add-ons from their native code. */
    private long nativePointer;

    /** Makes one that is null to C. */
    protected NativePointerObject() {}

    /** Makes one with this value in C. */
    protected NativePointerObject(long nativePointer) {
        this.nativePointer = nativePointer;
    }

    /** Makes one with the value that another has now. */
    protected NativePointerObject(NativePointerObject other) {
        this(other.nativePointer);
    }

    /** Returns its value in C, without a pointer's offset. */
    protected long getNativePointer() {
        return nativePointer;
    }

    @Override
    @SuppressWarnings("EqualsGetClass") // A CUstream is never a CUevent.
    public boolean equals(@Nullable Object other) {
        return other instanceof NativePointerObject it
                && getClass() == it.getClass()
                && nativePointer == it.nativePointer;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(nativePointer);
    }

    @Override
    public String toString() {
        return "NativePointerObject[nativePointer=0x" + Long.toHexString(nativePointer) + "]";
    }
}
