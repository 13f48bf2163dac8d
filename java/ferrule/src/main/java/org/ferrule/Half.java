package org.ferrule;

/** Converts between {@code float} and the 16 bits of a half, which Ferrule holds in a {@code short}. */
public final class Half {
    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7C00;
    private static final int NAN = 0x7E00;
    private static final int FRACTION_BITS = 10;
    private static final int LEAST_EXPONENT = -14;
    private static final int MOST_EXPONENT = 15;

    private Half() {}

    /** Returns the nearest half, and of two that are as near the even one. */
    public static short of(float value) {
        int sign = (Float.floatToRawIntBits(value) >>> Short.SIZE) & SIGN;
        int exponent = Math.max(Math.getExponent(value), LEAST_EXPONENT);
        if (exponent > MOST_EXPONENT) {
            return (short) (sign | (Float.isNaN(value) ? NAN : INFINITY));
        }
        // With its leading one, which adds to the exponent, as does a fraction that rounds up to the next power of two.
        int steps = (int) Math.rint(Math.scalb(Math.abs(value), FRACTION_BITS - exponent));
        return (short) (sign | (((exponent - LEAST_EXPONENT) << FRACTION_BITS) + steps));
    }

    /** Returns the nearest half of each. */
    public static short[] of(float[] values) {
        short[] halves = new short[values.length];
        for (int i = 0; i < values.length; i++) {
            halves[i] = of(values[i]);
        }
        return halves;
    }

    /** Returns a half's value, which is exact. */
    public static float toFloat(short half) {
        int bits = half & (SIGN - 1);
        int binade = Math.max((bits >> FRACTION_BITS) - 1, 0);
        float magnitude =
                Math.scalb((float) (bits - (binade << FRACTION_BITS)), binade + LEAST_EXPONENT - FRACTION_BITS);
        if (bits >= INFINITY) {
            magnitude = bits == INFINITY ? Float.POSITIVE_INFINITY : Float.NaN;
        }
        return half < 0 ? -magnitude : magnitude;
    }

    /** Returns the value of each. */
    public static float[] toFloats(short[] halves) {
        float[] values = new float[halves.length];
        for (int i = 0; i < halves.length; i++) {
            values[i] = toFloat(halves[i]);
        }
        return values;
    }
}
