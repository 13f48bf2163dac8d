package org.ferrule.internal.jni;

import org.jspecify.annotations.Nullable;

/** The engine's programs and kernels. */
public final class NativeProgram {
    /** Finds included files for the engine. */
    public interface Includes {
        /**
         * Returns the UTF-8 name and the bytes of what {@code #include "name"} means in the file {@code from}, or null. If
         * {@code from} is empty, the name is a path on disk.
         */
        byte @Nullable [][] find(String from, String name);
    }

    private NativeProgram() {}

    /** Refuses a cubin or a fatbin that is cut short. */
    public static native void checkWhole(long address, long bytes);

    /** Returns a source, which one call of {@link #compile} or {@link #precompile} frees. {@code defines} has names and values in turn. */
    public static native long source(
            String name, byte[] text, String[] defines, String declarations, String[] options, String[] instances);

    public static native long compile(long device, long source, Includes includes);

    /** Returns a binary for some of CUDA's architectures, which also stores the words {@code java}. */
    public static native byte[] precompile(long source, Includes includes, String[] architectures, String[] java);

    /** Like {@link #precompile}, for a program that was compiled on a device. */
    public static native byte[] binary(long program, String[] java);

    /** Returns the words that a loaded binary has stored. */
    public static native String[] javaKernels(long program);

    public static native long load(long device, byte[] binary);

    public static native String log(long program);

    public static native String[] kernelNames(long program);

    public static native void free(long program);

    /** Messages and profiles call the kernel {@code title}, unless that is empty. */
    public static native long kernel(long program, String name, String title);

    /** Returns a new array on a variable. From then on each launch of the program's kernels counts as work on it. */
    public static native long variable(long program, String name);

    /** Takes a layout as {@code Description} has it. */
    public static native void checkVariable(long program, String name, String[] paths, long[] numbers);

    /** Returns seven texts for each: name, type, space, access, const, restrict and volatile. Unknown ones are empty. */
    public static native String[] parameters(long kernel);

    public static native String[] attributes(long kernel);

    /** Asks the compiler about many members at once. Each is given by a parameter's index and a path within its struct. */
    public static native void foreseeRecords(long kernel, long[] parameters, String[] paths);

    /** Takes a layout as {@code Description} has it. The kernel must have that parameter. */
    public static native void checkRecord(
            long kernel, int parameter, int argument, int passing, String[] paths, long[] numbers);

    /**
     * Returns the number of a new inner slot for a pointer within a parameter, or -1 if there is no such pointer. The path is
     * empty for the elements of a list. {@link #checkRecord} knows the slot by that number plus the count of parameters.
     */
    public static native int innerSlot(long kernel, int parameter, String path);

    public static native void checkTypes(long kernel, long words, int arguments, @Nullable String other);

    public static native int maxGroupSize(long kernel);

    /** Takes a {@code Launch}'s words. {@code other} describes an argument that no kernel takes. */
    public static native void launch(long kernel, long queue, long words, int arguments, @Nullable String other);

    /** Takes the same, and returns a launch for {@link NativeGraph}. */
    public static native long prepare(long kernel, long words, int arguments, @Nullable String other);

    /** Returns an empty list of launches that will take one place in a queue. {@link #freeSequence} must free it. */
    public static native long beginSequence(long queue);

    /** Takes a {@code Launch}'s words, which have only scalars and arrays. */
    public static native void addToSequence(long sequence, long kernel, long words, int arguments);

    /** {@code name} is for a profile. */
    public static native void runSequence(long sequence, @Nullable String name);

    public static native void freeSequence(long sequence);

    public static native void freeKernel(long kernel);
}
