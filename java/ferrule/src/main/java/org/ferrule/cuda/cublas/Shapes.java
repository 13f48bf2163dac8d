package org.ferrule.cuda.cublas;

import org.ferrule.internal.call.Extents;

/** How many elements a vector or a matrix reaches. For sizes that cuBLAS will refuse, it is none. */
final class Shapes {
    private Shapes() {}

    /** A negative increment runs backwards through the same elements. */
    static long vector(long n, long increment) {
        return matrix(1, n, increment == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(increment));
    }

    static long matrix(long rows, long columns, long leading) {
        return rows <= 0 || columns <= 0 || leading < 0 ? 0 : Extents.slices(rows, 0, columns, leading);
    }

    /** For a matrix that has these rows and columns after its operation. */
    static long operand(int operation, long rows, long columns, long leading) {
        return matrix(columns(operation, columns, rows), columns(operation, rows, columns), leading);
    }

    /** Returns the columns that a matrix has after an operation. */
    static long columns(int operation, long rows, long columns) {
        return operation == cublasOperation_t.CUBLAS_OP_T || operation == cublasOperation_t.CUBLAS_OP_C
                ? rows
                : columns;
    }

    static long side(int side, long left, long right) {
        return side == cublasSideMode_t.CUBLAS_SIDE_LEFT ? left : right;
    }

    /** For a triangle. */
    static long packed(long n) {
        return n <= 0 ? 0 : Extents.times(n, Math.max(n, n + 1)) / 2;
    }

    static long strided(long one, long stride, long count) {
        if (stride < 0 && count > 1) {
            throw new IllegalArgumentException("A stride of " + stride + " would reach before the array's start.");
        }
        return matrix(one, count, Math.max(stride, 0));
    }

    static long bytes(long elements, long size) {
        return Extents.times(elements, size);
    }
}
