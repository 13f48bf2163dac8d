package org.ferrule.internal.dropin;

import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;

/**
 * Some bytes of an array of primitives, which lie within it. They need not be whole elements, so a native copy has all
 * the elements that they touch.
 */
public record Span(Object array, long offset, long bytes) {
    /** From this size on, native code makes the copy, since it can share a large one among threads. */
    private static final long NATIVE_COPY_FROM = 1 << 20;

    public Element element() {
        return Element.ofArray(array.getClass());
    }

    /** Returns how far into its native copy the first byte is. */
    public long lead() {
        return offset % element().size();
    }

    /** Returns the size of a native copy. */
    public long covered() {
        long size = element().size();
        return bytes == 0 ? 0 : (lead() + bytes + size - 1) / size * size;
    }

    public void copyTo(long address) {
        copy(address, true);
    }

    /** Copies to a span of as many bytes, in an array of any type. Both must be whole elements. */
    public void copyTo(Span other) {
        if (array == other.array || (bytes < NATIVE_COPY_FROM && array.getClass() == other.array.getClass())) {
            int size = element().size();
            System.arraycopy(
                    array, (int) (offset / size), other.array, (int) (other.offset / size), (int) (bytes / size));
        } else {
            NativeHost.copyBetweenArrays(
                    array,
                    element().code(),
                    offset,
                    other.array,
                    other.element().code(),
                    other.offset,
                    bytes);
        }
    }

    public void copyFrom(long address) {
        copy(address, false);
    }

    private void copy(long address, boolean fromArray) {
        NativeHost.copyArray(address, covered(), fromArray, array, element().code(), offset - lead());
    }
}
