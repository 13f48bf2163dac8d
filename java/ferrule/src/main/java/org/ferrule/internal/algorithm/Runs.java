package org.ferrule.internal.algorithm;

/** An input cut into {@code count} consecutive runs, one for each group. Only the last may be shorter than {@code length}. */
record Runs(int count, long length) {
    static Runs of(long elements, long length) {
        return new Runs(Math.toIntExact(divideUp(elements, length)), length);
    }

    static long divideUp(long dividend, long divisor) {
        return dividend == 0 ? 0 : (dividend - 1) / divisor + 1;
    }

    static long roundUp(long value, long step) {
        return divideUp(value, step) * step;
    }
}
