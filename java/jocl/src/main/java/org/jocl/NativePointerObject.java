package org.jocl;

import org.jspecify.annotations.Nullable;

/** A handle or a pointer. Two are equal if they have the same class and refer to the same place. */
public class NativePointerObject {
    /** Programs read this field by reflection. */
    long nativePointer;

    /** An array of primitives, a direct buffer, or an array of other objects of this kind. */
    @Nullable
    Object target;

    long byteOffset;

    /** Makes one that is null to C. */
    public NativePointerObject() {}

    /** Returns its value in C. */
    public long getNativePointer() {
        return nativePointer;
    }

    @Override
    @SuppressWarnings("EqualsGetClass") // A cl_mem is never a cl_event.
    public boolean equals(@Nullable Object other) {
        return other instanceof NativePointerObject it
                && getClass() == it.getClass()
                && nativePointer == it.nativePointer
                && target == it.target
                && byteOffset == it.byteOffset;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(nativePointer + byteOffset) + System.identityHashCode(target);
    }

    @Override
    public String toString() {
        String place = target == null
                ? "0x" + Long.toHexString(nativePointer)
                : target.getClass().getSimpleName();
        return getClass().getSimpleName() + "[" + place + ",byteOffset=" + byteOffset + "]";
    }
}
