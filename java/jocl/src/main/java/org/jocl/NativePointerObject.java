package org.jocl;

import java.nio.Buffer;
import org.ferrule.internal.dropin.Targets;
import org.jspecify.annotations.Nullable;

/** A handle or a pointer. Two are equal if they have the same class and refer to the same place. */
public class NativePointerObject {
    // Programs read these four fields by reflection, and add-ons such as JOCLBlast from their native code. So they
    // keep JOCL's names and types.
    long nativePointer;

    /** The memory that it points to, if Java knows it. An array of primitives is wrapped in a buffer. */
    @Nullable
    Buffer buffer;

    /** The objects that it points to. It is null if there is a buffer. */
    @Nullable
    NativePointerObject @Nullable [] pointers;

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
                && target() == it.target()
                && byteOffset == it.byteOffset;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(nativePointer + byteOffset) + System.identityHashCode(target());
    }

    @Override
    public String toString() {
        Object target = target();
        String place = target == null
                ? "0x" + Long.toHexString(nativePointer)
                : target.getClass().getSimpleName();
        return getClass().getSimpleName() + "[" + place + ",byteOffset=" + byteOffset + "]";
    }

    /** Returns the array of primitives, the direct buffer or the array of objects that it points to, if any. */
    final @Nullable Object target() {
        return Targets.of(buffer, pointers);
    }
}
