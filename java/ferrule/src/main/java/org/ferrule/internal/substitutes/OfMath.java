package org.ferrule.internal.substitutes;

/** The JDK's {@code clamp} puts its bounds into a message, and its {@code scalb} reads fields that are not open. */
final class OfMath {
    private static final String BAD_BOUNDS = "min > max, or a bound is NaN";
    /** Three steps of this many bits take any double past both ends of the range. */
    private static final int LARGEST_STEP = 900;

    private OfMath() {}

    static int clamp(long value, int min, int max) {
        if (min > max) {
            throw new IllegalArgumentException(BAD_BOUNDS);
        }
        return (int) Math.min(max, Math.max(value, min));
    }

    static long clamp(long value, long min, long max) {
        if (min > max) {
            throw new IllegalArgumentException(BAD_BOUNDS);
        }
        return Math.min(max, Math.max(value, min));
    }

    static float clamp(float value, float min, float max) {
        if (!(min < max) && (Float.isNaN(max) || Float.compare(min, max) > 0)) {
            throw new IllegalArgumentException(BAD_BOUNDS);
        }
        return Math.min(max, Math.max(value, min));
    }

    static double clamp(double value, double min, double max) {
        if (!(min < max) && (Double.isNaN(max) || Double.compare(min, max) > 0)) {
            throw new IllegalArgumentException(BAD_BOUNDS);
        }
        return Math.min(max, Math.max(value, min));
    }

    /**
     * The largest steps come last. A product that has been rounded to a subnormal number then vanishes in the next step, so
     * no result is rounded twice.
     */
    static double scalb(double value, int scale) {
        int left = Math.max(-3 * LARGEST_STEP, Math.min(3 * LARGEST_STEP, scale));
        double result = value * powerOfTwo(left % LARGEST_STEP);
        for (int step = 0; step < Math.abs(left / LARGEST_STEP); step++) {
            result *= powerOfTwo(left < 0 ? -LARGEST_STEP : LARGEST_STEP);
        }
        return result;
    }

    private static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << 52);
    }
}
