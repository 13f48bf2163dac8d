package org.ferrule;

/** Converts between {@code float} and the 16 bits of a bfloat16, which Ferrule holds in a {@code short}. */
public final class BFloat16 {
    private static final int QUIET = 0x40;

    private BFloat16() {}

    /** Returns the nearest bfloat16, and of two that are as near the even one. */
    public static short of(float value) {
        int bits = Float.floatToRawIntBits(value);
        int upper = bits >>> Short.SIZE;
        // A bfloat16 is the upper half of a float. Rounding could turn a NaN into an infinity.
        return (short) (Float.isNaN(value) ? upper | QUIET : (bits + Short.MAX_VALUE + (upper & 1)) >>> Short.SIZE);
    }

    /** Returns the nearest bfloat16 of each. */
    public static short[] of(float[] values) {
        short[] rounded = new short[values.length];
        for (int i = 0; i < values.length; i++) {
            rounded[i] = of(values[i]);
        }
        return rounded;
    }

    /** Returns a bfloat16's value, which is exact. */
    public static float toFloat(short bits) {
        return Float.intBitsToFloat(bits << Short.SIZE);
    }

    /** Returns the value of each. */
    public static float[] toFloats(short[] bits) {
        float[] values = new float[bits.length];
        for (int i = 0; i < bits.length; i++) {
            values[i] = toFloat(bits[i]);
        }
        return values;
    }
}
