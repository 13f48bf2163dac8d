package org.ferrule.internal.jni;

import org.jspecify.annotations.Nullable;

/** The translator of Java methods into kernels. Classes are named as in class files, such as {@code java/lang/Math}. */
public final class NativeTranslator {
    /** Answers the translator's questions about the running program, on the thread that asked for the translation. */
    public interface Host {
        byte @Nullable [] classFile(String name);

        /**
         * Takes the way to a value: a step's name, a node, an index, a class and a field's name. Returns a new node for the
         * value, a word for its kind, and what the translator's {@code Described} has for that kind.
         */
        String[] describe(String[] path);

        /**
         * Takes the name of a record. Returns its size, its alignment, and each component's name and offset, or else only the
         * reason why it has no layout.
         */
        String[] layout(String[] record);
    }

    /** Stands for the lambdas of an algorithm, in place of a number of dimensions. */
    public static final int LAMBDAS = -1;

    private NativeTranslator() {}

    /** Returns the text that must come before the translated kernels. */
    public static native String prelude();

    /** Returns the options for compiling the prelude and the translated kernels. */
    public static native String[] options(
            boolean isCuda, boolean hasDouble, boolean hasLongAtomics, boolean hasExactDivision, boolean relaxRounding);

    /**
     * {@code entry} has a class, a method and its descriptor. With {@code dimensions} of 0 that is a static method. Otherwise
     * it is a method of the host's argument 0: the body of a loop, or with {@link #LAMBDAS} the lambda that takes the index.
     */
    public static native String[] translate(
            String symbol,
            String[] entry,
            int dimensions,
            String device,
            long localMemory,
            boolean isCuda,
            boolean hasDouble,
            boolean hasLongAtomics,
            boolean hasExactDivision,
            boolean relaxRounding,
            boolean relaxChecks,
            Host host);
}
