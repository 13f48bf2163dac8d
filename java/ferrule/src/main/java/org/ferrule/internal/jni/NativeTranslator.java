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

    private NativeTranslator() {}

    /** Returns the text that must come before the translated kernels. */
    public static native String prelude();

    /**
     * {@code entry} has a class, a method and its descriptor. With {@code dimensions} of 0 that is a static method. Otherwise
     * it is the method of a loop's body, which is the host's argument 0.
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
