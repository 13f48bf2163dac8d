package org.ferrule.internal.call;

import java.util.StringJoiner;

/** Flags and bit fields. */
public final class Bits {
    private Bits() {}

    /** Returns a value's own name, or else those of its bits. Bits without a name follow as a number. */
    public static String names(String group, long value, long[] flags, String... names) {
        StringJoiner found = new StringJoiner(" | ");
        long rest = value;
        for (int i = 0; i < flags.length; i++) {
            if (flags[i] == value && !names[i].endsWith("_MASK")) {
                return names[i];
            } else if (Long.bitCount(flags[i]) == 1 && (rest & flags[i]) != 0) {
                found.add(names[i]);
                rest &= ~flags[i];
            }
        }
        if (rest == value) {
            return value == 0 ? "0" : "INVALID " + group + ": " + value;
        }
        return (rest == 0 ? found : found.add("0x" + Long.toHexString(rest))).toString();
    }

    public static int get(int word, int shift, int width) {
        return (word >>> shift) & ((1 << width) - 1);
    }

    public static int set(int word, int shift, int width, int value) {
        if (value >>> width != 0) {
            throw new IllegalArgumentException(value + " does not fit in " + width + " bits.");
        }
        return (word & ~(((1 << width) - 1) << shift)) | (value << shift);
    }
}
