package org.ferrule.cuda.cusolver;

import static org.ferrule.cuda.cublas.CUBLAS.*;
import static org.ferrule.cuda.cublas.cublasDiagType_t.CUBLAS_DIAG_NON_UNIT;
import static org.ferrule.cuda.cublas.cublasFillMode_t.CUBLAS_FILL_MODE_LOWER;
import static org.ferrule.cuda.cublas.cublasFillMode_t.CUBLAS_FILL_MODE_UPPER;
import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;
import static org.ferrule.cuda.cublas.cublasSideMode_t.CUBLAS_SIDE_LEFT;
import static org.ferrule.cuda.cusolver.CUSOLVER.*;

import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.cublas.cublasHandle_t;
import org.jspecify.annotations.Nullable;

/**
 * The functions of cuSOLVER and cuBLAS for either floats or doubles, under LAPACK's names. A matrix has no gap between its
 * columns unless a leading dimension is passed. Each {@code Size} method returns the elements of its function's workspace.
 */
record Routines(cusolverDnHandle_t solver, cublasHandle_t blas, boolean single) {
    Class<?> type() {
        return single ? float[].class : double[].class;
    }

    long bytes(long elements) {
        return elements * (single ? Float.BYTES : Double.BYTES);
    }

    int getrfSize(int n) {
        return single
                ? cusolverDnSgetrf_bufferSize(solver, n, n, null, n)
                : cusolverDnDgetrf_bufferSize(solver, n, n, null, n);
    }

    void getrf(int n, CUdeviceptr a, CUdeviceptr work, CUdeviceptr pivots, CUdeviceptr info) {
        if (single) {
            cusolverDnSgetrf(solver, n, n, a, n, work, pivots, info);
        } else {
            cusolverDnDgetrf(solver, n, n, a, n, work, pivots, info);
        }
    }

    void getrs(int n, int width, CUdeviceptr a, CUdeviceptr pivots, CUdeviceptr b, CUdeviceptr info) {
        if (single) {
            cusolverDnSgetrs(solver, CUBLAS_OP_N, n, width, a, n, pivots, b, n, info);
        } else {
            cusolverDnDgetrs(solver, CUBLAS_OP_N, n, width, a, n, pivots, b, n, info);
        }
    }

    int potrfSize(int n) {
        return single
                ? cusolverDnSpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, n, null, n)
                : cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, n, null, n);
    }

    void potrf(int n, CUdeviceptr a, CUdeviceptr work, int size, CUdeviceptr info) {
        if (single) {
            cusolverDnSpotrf(solver, CUBLAS_FILL_MODE_LOWER, n, a, n, work, size, info);
        } else {
            cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, n, a, n, work, size, info);
        }
    }

    int geqrfSize(int m, int n) {
        return single
                ? cusolverDnSgeqrf_bufferSize(solver, m, n, null, m)
                : cusolverDnDgeqrf_bufferSize(solver, m, n, null, m);
    }

    void geqrf(int m, int n, CUdeviceptr a, CUdeviceptr tau, CUdeviceptr work, int size, CUdeviceptr info) {
        if (single) {
            cusolverDnSgeqrf(solver, m, n, a, m, tau, work, size, info);
        } else {
            cusolverDnDgeqrf(solver, m, n, a, m, tau, work, size, info);
        }
    }

    int orgqrSize(int m, int k) {
        return single
                ? cusolverDnSorgqr_bufferSize(solver, m, k, k, null, m, null)
                : cusolverDnDorgqr_bufferSize(solver, m, k, k, null, m, null);
    }

    void orgqr(int m, int k, CUdeviceptr a, CUdeviceptr tau, CUdeviceptr work, int size, CUdeviceptr info) {
        if (single) {
            cusolverDnSorgqr(solver, m, k, k, a, m, tau, work, size, info);
        } else {
            cusolverDnDorgqr(solver, m, k, k, a, m, tau, work, size, info);
        }
    }

    int ormqrSize(int operation, int m, int width, int k) {
        return single
                ? cusolverDnSormqr_bufferSize(solver, CUBLAS_SIDE_LEFT, operation, m, width, k, null, m, null, null, m)
                : cusolverDnDormqr_bufferSize(solver, CUBLAS_SIDE_LEFT, operation, m, width, k, null, m, null, null, m);
    }

    void ormqr(
            int operation,
            int m,
            int width,
            int k,
            CUdeviceptr a,
            CUdeviceptr tau,
            CUdeviceptr c,
            CUdeviceptr work,
            int size,
            CUdeviceptr info) {
        if (single) {
            cusolverDnSormqr(solver, CUBLAS_SIDE_LEFT, operation, m, width, k, a, m, tau, c, m, work, size, info);
        } else {
            cusolverDnDormqr(solver, CUBLAS_SIDE_LEFT, operation, m, width, k, a, m, tau, c, m, work, size, info);
        }
    }

    int gesvdSize(int m, int n) {
        return single ? cusolverDnSgesvd_bufferSize(solver, m, n) : cusolverDnDgesvd_bufferSize(solver, m, n);
    }

    /** It needs at least as many rows as columns. Without {@code u} and {@code vt}, it finds only the values. */
    void gesvd(
            int m,
            int n,
            CUdeviceptr a,
            CUdeviceptr s,
            @Nullable CUdeviceptr u,
            @Nullable CUdeviceptr vt,
            CUdeviceptr work,
            int size,
            CUdeviceptr info) {
        byte job = (byte) (u == null ? 'N' : 'S');
        if (single) {
            cusolverDnSgesvd(solver, job, job, m, n, a, m, s, u, m, vt, n, work, size, null, info);
        } else {
            cusolverDnDgesvd(solver, job, job, m, n, a, m, s, u, m, vt, n, work, size, null, info);
        }
    }

    int syevdSize(int job, int n) {
        return single
                ? cusolverDnSsyevd_bufferSize(solver, job, CUBLAS_FILL_MODE_LOWER, n, null, n, null)
                : cusolverDnDsyevd_bufferSize(solver, job, CUBLAS_FILL_MODE_LOWER, n, null, n, null);
    }

    void syevd(int job, int n, CUdeviceptr a, CUdeviceptr values, CUdeviceptr work, int size, CUdeviceptr info) {
        if (single) {
            cusolverDnSsyevd(solver, job, CUBLAS_FILL_MODE_LOWER, n, a, n, values, work, size, info);
        } else {
            cusolverDnDsyevd(solver, job, CUBLAS_FILL_MODE_LOWER, n, a, n, values, work, size, info);
        }
    }

    /** Solves with the upper triangle of {@code r}. Both matrices have the leading dimension {@code ld}. */
    void trsm(int operation, int k, int width, CUdeviceptr r, CUdeviceptr b, int ld) {
        if (single) {
            cublasStrsm(
                    blas,
                    CUBLAS_SIDE_LEFT,
                    CUBLAS_FILL_MODE_UPPER,
                    operation,
                    CUBLAS_DIAG_NON_UNIT,
                    k,
                    width,
                    1,
                    r,
                    ld,
                    b,
                    ld);
        } else {
            cublasDtrsm(
                    blas,
                    CUBLAS_SIDE_LEFT,
                    CUBLAS_FILL_MODE_UPPER,
                    operation,
                    CUBLAS_DIAG_NON_UNIT,
                    k,
                    width,
                    1,
                    r,
                    ld,
                    b,
                    ld);
        }
    }

    /** Copies a matrix that has {@code m} rows and {@code n} columns after the operation. */
    void geam(int operation, int m, int n, CUdeviceptr from, int fromLd, CUdeviceptr to, int toLd) {
        if (single) {
            cublasSgeam(blas, operation, CUBLAS_OP_N, m, n, 1, from, fromLd, 0, to, toLd, to, toLd);
        } else {
            cublasDgeam(blas, operation, CUBLAS_OP_N, m, n, 1, from, fromLd, 0, to, toLd, to, toLd);
        }
    }

    void copy(int n, CUdeviceptr from, int stride, CUdeviceptr to) {
        if (single) {
            cublasScopy(blas, n, from, stride, to, 1);
        } else {
            cublasDcopy(blas, n, from, stride, to, 1);
        }
    }

    void trttp(int triangle, int n, CUdeviceptr a, int ld, CUdeviceptr packed) {
        if (single) {
            cublasStrttp(blas, triangle, n, a, ld, packed);
        } else {
            cublasDtrttp(blas, triangle, n, a, ld, packed);
        }
    }

    void tpttr(int triangle, int n, CUdeviceptr packed, CUdeviceptr a) {
        if (single) {
            cublasStpttr(blas, triangle, n, packed, a, n);
        } else {
            cublasDtpttr(blas, triangle, n, packed, a, n);
        }
    }
}
