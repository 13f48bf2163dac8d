package org.ferrule.internal;

import org.jspecify.annotations.Nullable;

/** The engine's programs and kernels. */
public final class NativeProgram {
    /** Finds included files for the engine. */
    public interface Includes {
        /** Returns the name and text of what {@code #include "name"} means in {@code from}, or neither. */
        String[] find(String from, String name);
    }

    private NativeProgram() {}

    /** Refuses a cubin or a fatbin that is cut short. */
    public static native void checkWhole(long address, long bytes);

    /** {@code defines} has names and values in turn. */
    public static native long compile(
            long device,
            String name,
            String text,
            String[] defines,
            String[] options,
            String[] instances,
            Includes includes);

    public static native long load(long device, byte[] binary);

    public static native String log(long program);

    public static native String[] kernelNames(long program);

    public static native void free(long program);

    public static native long kernel(long program, String name);

    /** Returns names, which are empty where unknown, and types in turn. */
    public static native String[] parameters(long kernel);

    public static native int maxGroupSize(long kernel);

    /** Takes a {@link Launch}'s words. {@code other} describes an argument that no kernel takes. */
    static native void launch(long kernel, long queue, long words, int arguments, @Nullable String other);

    public static native void freeKernel(long kernel);
}
