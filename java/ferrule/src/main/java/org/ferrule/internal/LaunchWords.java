package org.ferrule.internal;

/**
 * Writes a launch into one {@code long[]}, which crosses JNI in one copy.
 *
 * <p>The grid takes eight words: its extent, its dimensions, three sides, and three sides of a group or zeros. Each
 * argument takes four: its kind times 256 plus its {@link Element}, then what that kind needs.
 */
public final class LaunchWords {
    private static final int GRID_WORDS = 8;
    private static final int ARGUMENT_WORDS = 4;
    private static final int SCALAR = 0;
    private static final int ARRAY = 1 << 8;
    private static final int LOCAL = 2 << 8;
    private static final int OTHER = 3 << 8;

    private LaunchWords() {}

    public static long[] of(int arguments, int extent, int dimensions, long x, long y, long z) {
        long[] words = new long[GRID_WORDS + arguments * ARGUMENT_WORDS];
        words[0] = extent;
        words[1] = dimensions;
        words[2] = x;
        words[3] = y;
        words[4] = z;
        return words;
    }

    public static void group(long[] words, int x, int y, int z) {
        words[5] = x;
        words[6] = y;
        words[7] = z;
    }

    public static void scalar(long[] words, int index, Element element, long bits) {
        put(words, index, SCALAR | element.code(), bits, 0, 0);
    }

    public static void array(long[] words, int index, Element element, long handle, long offset, long bytes) {
        put(words, index, ARRAY | element.code(), handle, offset, bytes);
    }

    public static void local(long[] words, int index, Element element, long bytes) {
        put(words, index, LOCAL | element.code(), bytes, 0, 0);
    }

    /** Marks an argument that no kernel takes, so that the engine refuses it in its usual words. */
    public static void other(long[] words, int index) {
        put(words, index, OTHER, 0, 0, 0);
    }

    private static void put(long[] words, int index, int kind, long first, long second, long third) {
        int at = GRID_WORDS + index * ARGUMENT_WORDS;
        words[at] = kind;
        words[at + 1] = first;
        words[at + 2] = second;
        words[at + 3] = third;
    }
}
