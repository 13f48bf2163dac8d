package org.ferrule.cuda.cusolver;

import java.lang.reflect.Array;
import java.util.Objects;
import java.util.function.Consumer;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.cuda.cublas.cublasHandle_t;
import org.ferrule.internal.cuda.Attachment;
import org.jspecify.annotations.Nullable;

/**
 * Solves linear systems and factorises dense matrices of floats or doubles with cuSOLVER, on a queue and its device's arrays.
 *
 * <pre>{@code
 * try (CusolverHandle solver = CusolverHandle.on(device.queue())) {
 *     solver.solve(n, 1, a, b, x);
 * }
 * }</pre>
 *
 * <p>A matrix is stored by columns, fills its array exactly, and has fewer than 2<sup>31</sup> - 1 elements. The inputs are left
 * as they are, unless a method lets one be its result. Each call stands in the order of work of its arrays, and takes its
 * workspace from the device's pool.
 *
 * <p>A method that can throw an {@link ArithmeticException} waits for its result, and so cannot be
 * {@linkplain CommandQueue#capture captured}. After such an exception, the result arrays hold nothing of use. The other
 * methods only enqueue their work.
 *
 * <p>Any thread may use it. It is closed with its device.
 */
public final class CusolverHandle implements AutoCloseable {
    private static final String WAITS = "waits to see whether it has succeeded";
    private static final String WAITS_WITHOUT_INFO = WAITS + ". Pass a DeviceArray for info";

    /** cuBLAS does the steps around a factorisation: transposes, triangles and triangular systems. */
    private record Handles(cusolverDnHandle_t solver, cublasHandle_t blas) {
        static Handles create() {
            cusolverDnHandle_t solver = CUSOLVER.cusolverDnCreate();
            try {
                return new Handles(solver, CUBLAS.cublasCreate());
            } catch (RuntimeException e) {
                CUSOLVER.cusolverDnDestroy(solver);
                throw e;
            }
        }

        void setStream(CUstream stream) {
            CUSOLVER.cusolverDnSetStream(solver, stream);
            CUBLAS.cublasSetStream(blas, stream);
        }

        void destroy() {
            CUBLAS.cublasDestroy(blas);
            CUSOLVER.cusolverDnDestroy(solver);
        }
    }

    private final Device device;
    private final Handles handles;
    private final Attachment attachment;

    private CusolverHandle(CommandQueue queue) {
        handles = Attachment.create(queue, Handles::create);
        attachment = new Attachment(this, queue, handles, Handles::setStream, Handles::destroy);
        device = queue.device();
    }

    /** Returns a new handle whose work goes into a queue of a CUDA device. */
    public static CusolverHandle on(CommandQueue queue) {
        return new CusolverHandle(queue);
    }

    /**
     * Solves A x = b by an LU factorisation with pivoting. A has {@code n} rows and columns, and {@code b} and {@code x} have
     * {@code n} rows and {@code width} columns. {@code x} may be {@code b}.
     *
     * @throws SingularMatrixException if a pivot is exactly zero. As in LAPACK, a matrix that is nearly singular is solved.
     */
    public <A> void solve(int n, int width, DeviceArray<A> a, DeviceArray<A> b, DeviceArray<A> x) {
        int info = awaitInfo("solve", WAITS_WITHOUT_INFO, it -> solve(n, width, a, b, x, it));
        if (info != 0) {
            throw pivotError("solve: the matrix is singular", info - 1, "is zero");
        }
    }

    /**
     * Like {@link #solve(int, int, DeviceArray, DeviceArray, DeviceArray)}, but it does not wait. The one element of
     * {@code info} becomes 0, or else the place of a zero pivot, counted from 1 as in LAPACK.
     */
    public <A> void solve(
            int n, int width, DeviceArray<A> a, DeviceArray<A> b, DeviceArray<A> x, DeviceArray<int[]> info) {
        checkSize("solve", n, width);
        try (Factorisation call = begin("solve", n, n, a)) {
            call.solve(n, width, a, b, x, info);
        }
    }

    /**
     * Finds the x for which A x is nearest to b, by a QR factorisation. A has {@code m} rows and {@code n} columns, {@code b}
     * has {@code m} rows, {@code x} has {@code n}, and both have {@code width} columns. With fewer rows than columns there are
     * many solutions, and this finds the shortest.
     *
     * @throws SingularMatrixException if R has an exact zero on its diagonal. Rounding can hide that A lacks full rank, and
     *     {@link #singularValues} shows it.
     */
    public <A> void leastSquares(int m, int n, int width, DeviceArray<A> a, DeviceArray<A> b, DeviceArray<A> x) {
        attachment.refuseCapture("leastSquares", WAITS);
        checkSize("leastSquares", m, n);
        checkSize("leastSquares", Math.max(m, n), width);
        try (DeviceArray<A> diagonal =
                device.allocateUninitialized(Objects.requireNonNull(a, "a").type(), Math.min(m, n))) {
            try (Factorisation call = begin("leastSquares", m, n, a)) {
                call.leastSquares(m, n, width, a, b, x, diagonal);
            }
            A pivots = diagonal.download();
            for (int i = 0; i < diagonal.length(); i++) {
                if (Array.getDouble(pivots, i) == 0) {
                    throw pivotError("leastSquares: the matrix lacks full rank", i, "is zero");
                }
            }
        }
    }

    /**
     * Finds the lower triangular L for which A = L L<sup>T</sup>. A is symmetric with {@code n} rows, and only its lower
     * triangle is read. {@code l} gets zeros above its diagonal, and may be {@code a}.
     *
     * @throws SingularMatrixException if A is not positive definite
     */
    public <A> void cholesky(int n, DeviceArray<A> a, DeviceArray<A> l) {
        int info = awaitInfo("cholesky", WAITS_WITHOUT_INFO, it -> cholesky(n, a, l, it));
        if (info != 0) {
            throw pivotError("cholesky: the matrix is not positive definite", info - 1, "is not above zero");
        }
    }

    /**
     * Like {@link #cholesky(int, DeviceArray, DeviceArray)}, but it does not wait. The one element of {@code info} becomes 0, or
     * else the place of the first pivot that is not positive, counted from 1 as in LAPACK.
     */
    public <A> void cholesky(int n, DeviceArray<A> a, DeviceArray<A> l, DeviceArray<int[]> info) {
        try (Factorisation call = begin("cholesky", n, n, a)) {
            call.cholesky(n, a, l, info);
        }
    }

    /**
     * Factorises A, which has {@code m} rows and {@code n} columns, as Q R. With k the smaller of the two sizes, {@code q} has
     * {@code m} rows and k orthonormal columns, and {@code r} has k rows, {@code n} columns, and zeros below its diagonal.
     */
    public <A> void qr(int m, int n, DeviceArray<A> a, DeviceArray<A> q, DeviceArray<A> r) {
        try (Factorisation call = begin("qr", m, n, a)) {
            call.qr(m, n, a, q, r);
        }
    }

    /**
     * Factorises A, which has {@code m} rows and {@code n} columns, as U diag(s) V<sup>T</sup>. With k the smaller of the two
     * sizes, {@code u} has {@code m} rows and k columns, {@code s} has the k singular values from the largest down, and
     * {@code vt} has k rows and {@code n} columns.
     *
     * @throws ArithmeticException if the iteration does not converge
     */
    public <A> void svd(int m, int n, DeviceArray<A> a, DeviceArray<A> u, DeviceArray<A> s, DeviceArray<A> vt) {
        svd("svd", m, n, a, Objects.requireNonNull(u, "u"), s, Objects.requireNonNull(vt, "vt"));
    }

    /**
     * Like {@link #svd}, without the vectors.
     *
     * @throws ArithmeticException if the iteration does not converge
     */
    public <A> void singularValues(int m, int n, DeviceArray<A> a, DeviceArray<A> s) {
        svd("singularValues", m, n, a, null, s, null);
    }

    /**
     * Finds the eigenvalues of A from the smallest up, and as the columns of {@code vectors} its orthonormal eigenvectors. A is
     * symmetric with {@code n} rows, and only its lower triangle is read. {@code vectors} may be {@code a}.
     *
     * @throws ArithmeticException if the iteration does not converge
     */
    public <A> void symmetricEigen(int n, DeviceArray<A> a, DeviceArray<A> values, DeviceArray<A> vectors) {
        eigen("symmetricEigen", n, a, values, Objects.requireNonNull(vectors, "vectors"));
    }

    /**
     * Like {@link #symmetricEigen}, without the vectors.
     *
     * @throws ArithmeticException if the iteration does not converge
     */
    public <A> void symmetricEigenvalues(int n, DeviceArray<A> a, DeviceArray<A> values) {
        eigen("symmetricEigenvalues", n, a, values, null);
    }

    /** Returns the handle for {@link CUSOLVER}. It lasts until this is closed. Leave its stream as it is. */
    public cusolverDnHandle_t handle() {
        attachment.checkOpen();
        return handles.solver;
    }

    /** Destroys the handle, which may wait for the device. Closing twice does nothing. */
    @Override
    public void close() {
        attachment.close();
    }

    private void svd(
            String method,
            int m,
            int n,
            DeviceArray<?> a,
            @Nullable DeviceArray<?> u,
            DeviceArray<?> s,
            @Nullable DeviceArray<?> vt) {
        iterate(method, info -> {
            try (Factorisation call = begin(method, m, n, a)) {
                call.svd(m, n, a, u, s, vt, info);
            }
        });
    }

    private void eigen(
            String method, int n, DeviceArray<?> a, DeviceArray<?> values, @Nullable DeviceArray<?> vectors) {
        iterate(method, info -> {
            try (Factorisation call = begin(method, n, n, a)) {
                call.eigen(n, a, values, vectors, info);
            }
        });
    }

    private void iterate(String method, Consumer<DeviceArray<int[]>> enqueue) {
        int info = awaitInfo(method, WAITS, enqueue);
        if (info != 0) {
            throw new ArithmeticException(method + ": the iteration has not converged (cuSOLVER's info is " + info
                    + "). Does the matrix hold NaN or an infinity?");
        }
    }

    /** Returns the number by which cuSOLVER reports on some work, once that is done. */
    private int awaitInfo(String method, String whyNotCaptured, Consumer<DeviceArray<int[]>> enqueue) {
        attachment.refuseCapture(method, whyNotCaptured);
        try (DeviceArray<int[]> info = device.allocateUninitialized(int[].class, 1)) {
            enqueue.accept(info);
            return info.download()[0];
        }
    }

    private Factorisation begin(String method, int rows, int columns, DeviceArray<?> a) {
        checkSize(method, rows, columns);
        Class<?> type = Objects.requireNonNull(a, "a").type();
        if (type != float[].class && type != double[].class) {
            throw new IllegalArgumentException(method + ": a is a " + a + ", but must hold floats or doubles.");
        }
        Routines routines = new Routines(handles.solver, handles.blas, type == float[].class);
        return new Factorisation(attachment.begin(method), routines);
    }

    /** cuSOLVER's functions for one type count elements in an int. */
    private static void checkSize(String method, int rows, int columns) {
        if (rows < 1 || columns < 1 || (long) rows * columns >= Integer.MAX_VALUE) {
            throw new IllegalArgumentException(method + ": a matrix cannot have " + rows + " rows and " + columns
                    + " columns. It needs at least one of each, and fewer than " + Integer.MAX_VALUE + " elements.");
        }
    }

    private static SingularMatrixException pivotError(String problem, int pivot, String state) {
        return new SingularMatrixException(problem + ". Pivot " + pivot + ", counted from 0, " + state + ".", pivot);
    }
}
