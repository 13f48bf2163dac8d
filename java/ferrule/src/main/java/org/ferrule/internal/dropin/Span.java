package org.ferrule.internal.dropin;

import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;

/**
 * Some bytes of an array of primitives, which lie within it. They need not be whole elements, so a native copy has all
 * the elements that they touch.
 */
public record Span(Object array, long offset, long bytes) {
    /** A piece of this size stays in the processor's cache between being written and being read. */
    private static final long PIECE = 256 << 10;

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

    /** Copies to a span of as many bytes. Both must be whole elements. Arrays of two types go through native memory. */
    public void copyTo(Span other, Scratch scratch) {
        if (array.getClass() == other.array.getClass()) {
            int size = element().size();
            System.arraycopy(
                    array, (int) (offset / size), other.array, (int) (other.offset / size), (int) (bytes / size));
            return;
        }
        long between = scratch.out(Math.min(bytes, PIECE));
        for (long done = 0; done < bytes; done += PIECE) {
            long piece = Math.min(bytes - done, PIECE);
            new Span(array, offset + done, piece).copyTo(between);
            new Span(other.array, other.offset + done, piece).copyFrom(between);
        }
    }

    public void copyFrom(long address) {
        copy(address, false);
    }

    private void copy(long address, boolean fromArray) {
        NativeHost.copyArray(address, covered(), fromArray, array, element().code(), offset - lead());
    }
}
