package org.ferrule.parallel;

/**
 * Random numbers without state, from the generator Philox 4x32-10 of Salmon, Moraes, Dror and Shaw. Each is a function of a seed and
 * an index, so any work item can compute its own, and the JVM computes the same.
 *
 * <pre>{@code
 * gpu.forEach(noise.length(), i -> Work.elements(noise)[i] = Philox.normal(42, i));
 * }</pre>
 *
 * <p>The three methods use the same bits for one seed and index. For independent numbers, give each an index of its own. They are
 * not fit for cryptography.
 */
public final class Philox {
    private static final long LOW_WORD = 0xFFFFFFFFL;
    private static final long FIRST_MULTIPLIER = 0xD2511F53L;
    private static final long SECOND_MULTIPLIER = 0xCD9E8D57L;
    private static final int FIRST_KEY_STEP = 0x9E3779B9;
    private static final int SECOND_KEY_STEP = 0xBB67AE85;
    private static final int ROUNDS = 10;

    private static final float LOG_OF_TWO = 0.6931472f;
    private static final int BITS_OF_ROOT_OF_HALF = 0x3F3504F3;
    private static final int FRACTION_BITS = 23;

    private Philox() {}

    /**
     * Returns 64 random bits. The seed is the generator's key, and the index is the low half of its counter. The result is the first
     * two words of its output, with the first as the low word. These values will never change.
     */
    public static long bits(long seed, long index) {
        int firstKey = (int) seed;
        int secondKey = (int) (seed >>> 32);
        int a = (int) index;
        int b = (int) (index >>> 32);
        int c = 0;
        int d = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long first = FIRST_MULTIPLIER * (a & LOW_WORD);
            long second = SECOND_MULTIPLIER * (c & LOW_WORD);
            a = (int) (second >>> 32) ^ b ^ firstKey;
            b = (int) second;
            c = (int) (first >>> 32) ^ d ^ secondKey;
            d = (int) first;
            firstKey += FIRST_KEY_STEP;
            secondKey += SECOND_KEY_STEP;
        }
        return (long) b << 32 | (a & LOW_WORD);
    }

    /** Returns a number from 0 up to, but not including, 1. It is {@code (bits(seed, index) >>> 40) * 0x1p-24f}. */
    public static float uniform(long seed, long index) {
        return (int) (bits(seed, index) >>> 40) * 0x1p-24f;
    }

    /** Returns a number from the normal distribution with mean 0 and variance 1. Only its distribution is fixed, not its values. */
    public static float normal(long seed, long index) {
        // This is the method of Box and Muller. It avoids Math's functions, which differ between devices in their last
        // bits, and it avoids doubles, which not every device has.
        long bits = bits(seed, index);
        float radius = (float) Math.sqrt(-2 * log(((bits >>> 24) + 1) * 0x1p-40f));
        float halfTurns = (((int) bits << 8 >> 8) + 0.5f) * 0x1p-24f;
        return radius * sin(halfTurns * (float) Math.PI);
    }

    /** Splits off a power of two, and takes the series of the inverse hyperbolic tangent for the rest, which is near 1. */
    private static float log(float x) {
        int bits = Float.floatToRawIntBits(x);
        int exponent = (bits - BITS_OF_ROOT_OF_HALF) >> FRACTION_BITS;
        float rest = Float.intBitsToFloat(bits - (exponent << FRACTION_BITS));
        float s = (rest - 1) / (rest + 1);
        float square = s * s;
        float series = 1 + square * (1f / 3 + square * (1f / 5 + square * (1f / 7 + square * (1f / 9))));
        return exponent * LOG_OF_TWO + 2 * s * series;
    }

    /** Takes Taylor's series, for an angle within a quarter turn of zero. */
    private static float sin(float x) {
        float square = x * x;
        float tail = 1f / 5040 - square * (1f / 362880 - square * (1f / 39916800));
        return x * (1 - square * (1f / 6 - square * (1f / 120 - square * tail)));
    }
}
