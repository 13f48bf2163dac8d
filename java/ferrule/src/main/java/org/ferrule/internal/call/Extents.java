package org.ferrule.internal.call;

/** How far into host memory a call reaches. Java has no unsigned numbers, so a negative one is refused. */
public final class Extents {
    private Extents() {}

    public static long checked(long size) {
        if (size < 0) {
            throw new IllegalArgumentException("A size, count or offset cannot be " + size + ".");
        }
        return size;
    }

    /** A product that overflows is more than any memory has. */
    public static long times(long count, long size) {
        return Math.multiplyHigh(checked(count), checked(size)) != 0 || count * size < 0
                ? Long.MAX_VALUE
                : count * size;
    }

    /** Returns the end of a rectangle's last row. A pitch of 0 has the rows follow each other. */
    public static long rows(long x, long y, long width, long height, long pitch) {
        return slices(width == 0 ? 0 : plus(x, width), y, height, pitch == 0 ? width : pitch);
    }

    /** Returns the end of a box's last slice, from where the first would end if it were at 0. */
    public static long slices(long end, long z, long depth, long pitch) {
        return end == 0 || depth == 0 ? 0 : plus(times(plus(z, checked(depth) - 1), pitch), end);
    }

    /** Returns how many parts of a size cover a whole. */
    public static long parts(long whole, long part) {
        return checked(whole) == 0 || checked(part) == 0 ? 0 : (whole - 1) / part + 1;
    }

    private static long plus(long left, long right) {
        return checked(left) + checked(right) < 0 ? Long.MAX_VALUE : left + right;
    }
}
