package jcuda.jcublas;

import jcuda.Pointer;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.jcuda.Args;
import org.ferrule.internal.jcuda.Streams;

/** Copies of vectors and matrices. Those of a large Java array without gaps go through the transfer engine. */
final class Copies {
    private Copies() {}

    /** Returns how far a matrix reaches. A vector is one row. For sizes that cuBLAS will refuse, it is 0. */
    static long bytes(long rows, long columns, long leading, long size) {
        return rows <= 0 || columns <= 0 || leading <= 0 || size <= 0
                ? 0
                : Extents.times(Extents.slices(rows, 0, columns, leading), size);
    }

    static int cublasSetVector(Args args, int n, int size, Pointer x, int incx, Pointer y, int incy) {
        long device = args.address("devicePtr", y);
        long bytes = bytes(1, n, incx, size);
        return incx == 1 && incy == 1 && Streams.transfer(args, "x", x, device, bytes, 0, true)
                ? 0
                : CUBLAS.ncublasSetVector(n, size, args.pointer("x", x, bytes, false), incx, device, incy);
    }

    static int cublasGetVector(Args args, int n, int size, Pointer x, int incx, Pointer y, int incy) {
        long device = args.address("x", x);
        long bytes = bytes(1, n, incy, size);
        return incx == 1 && incy == 1 && Streams.transfer(args, "y", y, device, bytes, 0, false)
                ? 0
                : CUBLAS.ncublasGetVector(n, size, device, incx, args.pointer("y", y, bytes, true), incy);
    }

    static int cublasSetMatrix(Args args, int rows, int columns, int size, Pointer a, int lda, Pointer b, int ldb) {
        long device = args.address("B", b);
        long bytes = bytes(rows, columns, lda, size);
        return lda == rows && ldb == rows && Streams.transfer(args, "A", a, device, bytes, 0, true)
                ? 0
                : CUBLAS.ncublasSetMatrix(rows, columns, size, args.pointer("A", a, bytes, false), lda, device, ldb);
    }

    static int cublasGetMatrix(Args args, int rows, int columns, int size, Pointer a, int lda, Pointer b, int ldb) {
        long device = args.address("A", a);
        long bytes = bytes(rows, columns, ldb, size);
        return lda == rows && ldb == rows && Streams.transfer(args, "B", b, device, bytes, 0, false)
                ? 0
                : CUBLAS.ncublasGetMatrix(rows, columns, size, device, lda, args.pointer("B", b, bytes, true), ldb);
    }
}
