package org.ferrule;

import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;

/**
 * An argument that gives each group scratch memory whose size is chosen at the launch.
 *
 * <p>On OpenCL it passes for a {@code local} pointer. CUDA has no such parameter: there it sizes the kernel's
 * {@code extern __shared__} array, a launch takes at most one, and it may stand anywhere among the arguments. So one
 * call to {@link Kernel#launch} serves both.
 */
public final class LocalMemory {
    final long length;
    private final Layout onCuda;
    private final Layout onOpenCl;

    private LocalMemory(Class<?> type, long length) {
        this.length = length;
        this.onCuda = Layouts.ofArray(type, Backend.CUDA);
        this.onOpenCl = Layouts.ofArray(type, Backend.OPENCL);
        onOpenCl.bytes(length);
    }

    /** Returns room for {@code length} primitives or records, such as {@code of(float[].class, 256)}. Bytes pass for any type. */
    public static LocalMemory of(Class<?> type, long length) {
        return new LocalMemory(type, length);
    }

    @Override
    public String toString() {
        return "LocalMemory " + onCuda + "[" + length + "]";
    }

    Layout layoutOn(Backend backend) {
        return backend == Backend.CUDA ? onCuda : onOpenCl;
    }
}
