package org.ferrule.cuda.cusolver;

import static org.ferrule.cuda.cublas.cublasFillMode_t.CUBLAS_FILL_MODE_LOWER;
import static org.ferrule.cuda.cublas.cublasFillMode_t.CUBLAS_FILL_MODE_UPPER;
import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;
import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_T;

import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.cuda.Operand;
import org.ferrule.internal.cuda.Work;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link CusolverHandle}. Each method checks its arrays, takes a workspace, starts the work and enqueues its
 * steps. cuSOLVER overwrites the matrix that it factorises, so it is given a copy.
 */
record Factorisation(Work work, Routines routines) implements AutoCloseable {
    void solve(
            int n,
            int width,
            DeviceArray<?> aArray,
            DeviceArray<?> bArray,
            DeviceArray<?> xArray,
            DeviceArray<int[]> infoArray) {
        Operand a = input("a", aArray, n, n);
        Operand b = input("b", bArray, n, width);
        Operand x = result("x", xArray, n, width, a);
        work.requireApartOrSame(x, b);
        CUdeviceptr info = info(infoArray, a, b, x);
        int size = work.ask(() -> routines.getrfSize(n));
        CUdeviceptr[] parts = work.workspace(a.bytes(), routines.bytes(size), (long) n * Integer.BYTES, Integer.BYTES);
        CUdeviceptr factors = parts[0];
        CUdeviceptr pivots = parts[2];
        work.start();
        copy(a, factors);
        routines.getrf(n, factors, parts[1], pivots, info);
        copy(b, x.start());
        routines.getrs(n, width, factors, pivots, x.start(), parts[3]);
    }

    /** Factorises A if it is tall, and otherwise its transpose, as Q R. {@code diagonalArray} receives the diagonal of R. */
    void leastSquares(
            int m,
            int n,
            int width,
            DeviceArray<?> aArray,
            DeviceArray<?> bArray,
            DeviceArray<?> xArray,
            DeviceArray<?> diagonalArray) {
        int longer = Math.max(m, n);
        int k = Math.min(m, n);
        int operation = m >= n ? CUBLAS_OP_T : CUBLAS_OP_N;
        Operand a = input("a", aArray, m, n);
        Operand b = input("b", bArray, m, width);
        Operand x = result("x", xArray, n, width, a);
        work.requireApartOrSame(x, b);
        CUdeviceptr diagonal = result("diagonal", diagonalArray, k, 1).start();
        int size = work.ask(
                () -> Math.max(routines.geqrfSize(longer, k), routines.ormqrSize(operation, longer, width, k)));
        long sidesBytes = routines.bytes((long) longer * width);
        CUdeviceptr[] parts =
                work.workspace(a.bytes(), routines.bytes(k), sidesBytes, routines.bytes(size), Integer.BYTES);
        CUdeviceptr factors = parts[0];
        CUdeviceptr tau = parts[1];
        CUdeviceptr sides = parts[2];
        work.start();
        copyAsTall(a, m, n, factors);
        routines.geqrf(longer, k, factors, tau, parts[3], size, parts[4]);
        routines.copy(k, factors, longer + 1, diagonal);
        if (m >= n) {
            copy(b, sides);
            routines.ormqr(operation, m, width, k, factors, tau, sides, parts[3], size, parts[4]);
            routines.trsm(CUBLAS_OP_N, k, width, factors, sides, m);
        } else {
            zero(sides, sidesBytes);
            routines.geam(CUBLAS_OP_N, m, width, b.start(), m, sides, n);
            routines.trsm(CUBLAS_OP_T, k, width, factors, sides, n);
            routines.ormqr(operation, n, width, k, factors, tau, sides, parts[3], size, parts[4]);
        }
        routines.geam(CUBLAS_OP_N, n, width, sides, longer, x.start(), n);
    }

    void cholesky(int n, DeviceArray<?> aArray, DeviceArray<?> lArray, DeviceArray<int[]> infoArray) {
        Operand a = input("a", aArray, n, n);
        Operand l = result("l", lArray, n, n);
        work.requireApartOrSame(l, a);
        CUdeviceptr info = info(infoArray, a, l);
        int size = work.ask(() -> routines.potrfSize(n));
        CUdeviceptr[] parts = work.workspace(routines.bytes(size), triangleBytes(n));
        work.start();
        copy(a, l.start());
        routines.potrf(n, l.start(), parts[0], size, info);
        copyTriangle(CUBLAS_FILL_MODE_LOWER, n, l.start(), n, l.start(), parts[1]);
    }

    void qr(int m, int n, DeviceArray<?> aArray, DeviceArray<?> qArray, DeviceArray<?> rArray) {
        int k = Math.min(m, n);
        Operand a = input("a", aArray, m, n);
        Operand q = result("q", qArray, m, k, a);
        Operand r = result("r", rArray, k, n, a, q);
        int size = work.ask(() -> Math.max(routines.geqrfSize(m, n), routines.orgqrSize(m, k)));
        CUdeviceptr[] parts = work.workspace(routines.bytes(k), routines.bytes(size), triangleBytes(k), Integer.BYTES);
        CUdeviceptr tau = parts[0];
        // The larger of the two results has the shape of A, so it can hold the factors for a while.
        CUdeviceptr factors = (m >= n ? q : r).start();
        work.start();
        copy(a, factors);
        routines.geqrf(m, n, factors, tau, parts[1], size, parts[3]);
        copy(new Operand("factors", factors, q.bytes()), q.start());
        copyTriangle(CUBLAS_FILL_MODE_UPPER, k, factors, m, r.start(), parts[2]);
        routines.orgqr(m, k, q.start(), tau, parts[1], size, parts[3]);
    }

    /** cuSOLVER takes only a tall matrix. The transpose of a wide one has the same values, and its vectors swapped. */
    void svd(
            int m,
            int n,
            DeviceArray<?> aArray,
            @Nullable DeviceArray<?> uArray,
            DeviceArray<?> sArray,
            @Nullable DeviceArray<?> vtArray,
            DeviceArray<int[]> infoArray) {
        int longer = Math.max(m, n);
        int k = Math.min(m, n);
        Operand a = input("a", aArray, m, n);
        Operand s = result("s", sArray, k, 1, a);
        Operand u = uArray == null ? null : result("u", uArray, m, k, a, s);
        Operand vt = u == null || vtArray == null ? null : result("vt", vtArray, k, n, a, s, u);
        CUdeviceptr info = info(infoArray);
        int size = work.ask(() -> routines.gesvdSize(longer, k));
        boolean swaps = vt != null && m < n;
        CUdeviceptr[] parts = work.workspace(
                a.bytes(), routines.bytes(size), swaps ? a.bytes() : 0, swaps ? routines.bytes((long) k * k) : 0);
        work.start();
        copyAsTall(a, m, n, parts[0]);
        if (u == null || vt == null) {
            routines.gesvd(longer, k, parts[0], s.start(), null, null, parts[1], size, info);
        } else if (swaps) {
            routines.gesvd(n, m, parts[0], s.start(), parts[2], parts[3], parts[1], size, info);
            routines.geam(CUBLAS_OP_T, m, n, parts[2], n, vt.start(), m);
            routines.geam(CUBLAS_OP_T, m, m, parts[3], m, u.start(), m);
        } else {
            routines.gesvd(m, n, parts[0], s.start(), u.start(), vt.start(), parts[1], size, info);
        }
    }

    void eigen(
            int n,
            DeviceArray<?> aArray,
            DeviceArray<?> valuesArray,
            @Nullable DeviceArray<?> vectorsArray,
            DeviceArray<int[]> infoArray) {
        Operand a = input("a", aArray, n, n);
        Operand values = result("values", valuesArray, n, 1, a);
        Operand vectors = vectorsArray == null ? null : result("vectors", vectorsArray, n, n, values);
        if (vectors != null) {
            work.requireApartOrSame(vectors, a);
        }
        CUdeviceptr info = info(infoArray);
        int job = vectors == null
                ? cusolverEigMode_t.CUSOLVER_EIG_MODE_NOVECTOR
                : cusolverEigMode_t.CUSOLVER_EIG_MODE_VECTOR;
        int size = work.ask(() -> routines.syevdSize(job, n));
        CUdeviceptr[] parts = work.workspace(routines.bytes(size), vectors == null ? a.bytes() : 0);
        CUdeviceptr matrix = vectors == null ? parts[1] : vectors.start();
        work.start();
        copy(a, matrix);
        routines.syevd(job, n, matrix, values.start(), parts[0], size, info);
    }

    @Override
    public void close() {
        work.close();
    }

    private Operand input(String name, DeviceArray<?> array, int rows, int columns) {
        return work.matrix(name, array, routines.type(), rows, columns, false);
    }

    private Operand result(String name, DeviceArray<?> array, int rows, int columns, Operand... others) {
        return apart(work.matrix(name, array, routines.type(), rows, columns, true), others);
    }

    private CUdeviceptr info(DeviceArray<int[]> array, Operand... others) {
        return apart(work.matrix("info", array, int[].class, 1, 1, true), others)
                .start();
    }

    private Operand apart(Operand result, Operand... others) {
        for (Operand other : others) {
            work.requireApart(result, other);
        }
        return result;
    }

    private void copy(Operand from, CUdeviceptr to) {
        if (!from.start().equals(to)) {
            CU.cuMemcpyDtoDAsync(to, from.start(), from.bytes(), work.stream());
        }
    }

    /** Transposes a matrix on the way if it has fewer rows than columns. */
    private void copyAsTall(Operand from, int m, int n, CUdeviceptr to) {
        if (m >= n) {
            copy(from, to);
        } else {
            routines.geam(CUBLAS_OP_T, n, m, from.start(), m, to, n);
        }
    }

    /** Makes a square matrix of one triangle of another, and zeros. It goes through {@code packed}, so the two may be the same. */
    private void copyTriangle(int triangle, int n, CUdeviceptr from, int ld, CUdeviceptr to, CUdeviceptr packed) {
        routines.trttp(triangle, n, from, ld, packed);
        zero(to, routines.bytes((long) n * n));
        routines.tpttr(triangle, n, packed, to);
    }

    private long triangleBytes(int n) {
        return routines.bytes(n * (n + 1L) / 2);
    }

    private void zero(CUdeviceptr start, long bytes) {
        CU.cuMemsetD8Async(start, (byte) 0, bytes, work.stream());
    }
}
