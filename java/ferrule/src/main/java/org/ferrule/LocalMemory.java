package org.ferrule;

import org.ferrule.internal.Element;

/**
 * An argument that gives each group scratch memory whose size is chosen at the launch.
 *
 * <p>On OpenCL it passes for a {@code local} pointer. CUDA has no such parameter: there it sizes the kernel's
 * {@code extern __shared__} array, a launch takes at most one, and it may stand anywhere among the arguments. So one
 * call to {@link Kernel#launch} serves both.
 */
public final class LocalMemory {
    final Element element;
    final long bytes;

    private LocalMemory(Element element, long length) {
        this.element = element;
        this.bytes = element.bytes(length);
    }

    /** Returns room for so many elements, such as {@code of(float[].class, 256)}. Bytes pass for any type. */
    public static LocalMemory of(Class<?> type, long length) {
        return new LocalMemory(Element.ofArray(type), length);
    }

    @Override
    public String toString() {
        return "LocalMemory " + element + "[" + bytes / element.size() + "]";
    }
}
