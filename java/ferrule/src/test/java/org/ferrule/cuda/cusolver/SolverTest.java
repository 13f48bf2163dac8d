package org.ferrule.cuda.cusolver;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.Reals.diagonal;
import static org.ferrule.cuda.Reals.product;
import static org.ferrule.cuda.Reals.transposed;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.Reals;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.function.Executable;

/** Each result is multiplied back in plain Java. */
class SolverTest {
    private static final int[][] SHAPES = {{1, 1}, {1, 4}, {4, 1}, {7, 7}, {130, 37}, {37, 130}};
    private static final int[] SIZES = {1, 2, 33, 130};

    private final Random random = new Random(3);

    /** A check for one type of number, and a matrix of m rows and n columns. */
    private interface Check {
        <A> void run(Reals<A> reals, CusolverHandle solver, int m, int n);
    }

    @OnEveryDevice(CUDA)
    void aSystemIsSolvedAndItsInputsStay(Device device) {
        forEachSize(device, this::checkSolve);
    }

    @OnEveryDevice(CUDA)
    void leastSquaresGivesTheNearestOrTheShortest(Device device) {
        forEachShape(device, this::checkLeastSquares);
    }

    @OnEveryDevice(CUDA)
    void choleskyReadsAndGivesALowerTriangle(Device device) {
        forEachSize(device, this::checkCholesky);
    }

    @OnEveryDevice(CUDA)
    void qrGivesOrthonormalColumnsAndAnUpperTriangle(Device device) {
        forEachShape(device, this::checkQr);
    }

    @OnEveryDevice(CUDA)
    void svdGivesFallingValuesAndOrthonormalVectors(Device device) {
        forEachShape(device, this::checkSvd);
    }

    @OnEveryDevice(CUDA)
    void eigenvaluesRiseAndTheirVectorsAreOrthonormal(Device device) {
        forEachSize(device, this::checkEigen);
    }

    @OnEveryDevice(CUDA)
    void aSingularOrIndefiniteMatrixThrowsWithItsPivot(Device device) {
        Reals.of(device).forEach(reals -> checkPivots(reals, CusolverHandle.on(device.queue())));
    }

    @OnEveryDevice(CUDA)
    void aLargeWorkspaceGoesBackToThePool(Device device) {
        int n = 2100;
        float[] twos = new float[n * n];
        IntStream.range(0, n).forEach(i -> twos[i * (n + 1)] = 2);
        DeviceArray<float[]> a = device.upload(twos);
        DeviceArray<float[]> x = device.allocate(float[].class, n);
        x.fill(6f);
        CusolverHandle.on(device.queue()).solve(n, 1, a, x, x);
        assertEquals(3, x.download()[n - 1]);
        assertEquals(2, device.usage().arrays());
    }

    @OnEveryDevice(CUDA)
    void threadsShareOneHandle(Device device) {
        CusolverHandle solver = CusolverHandle.on(device.newQueue());
        Threads.run(4, thread -> {
            for (int i = 1; i <= 30; i++) {
                double[] scales = new double[1 + (i + thread) % 40];
                Arrays.fill(scales, i);
                try (DeviceArray<double[]> a = device.upload(diagonal(scales));
                        DeviceArray<double[]> x = device.allocate(double[].class, scales.length)) {
                    x.fill((double) i * thread);
                    solver.solve(scales.length, 1, a, x, x);
                    assertEquals(thread, x.download()[scales.length - 1], 1e-12);
                }
            }
        });
    }

    @OnEveryDevice(CUDA)
    void wrongOperandsAreRefused(Device device) {
        CusolverHandle solver = CusolverHandle.on(device.queue());
        DeviceArray<float[]> a = device.upload(new float[] {2, 0, 0, 2});
        DeviceArray<float[]> b = device.upload(new float[] {1, 2, 3});
        DeviceArray<float[]> two = b.slice(0, 2);
        DeviceArray<int[]> ints = device.allocate(int[].class, 4);
        assertRefused(() -> solver.solve(3, 1, a, b, b), "solve: a has 4 elements, but must have 9, as 3 rows and 3");
        assertRefused(() -> solver.solve(2, 1, a, b, two), "b has 3 elements, but must have 2.");
        assertRefused(() -> solver.solve(2, 1, a, two, b.slice(1, 3)), "x and b overlap");
        assertRefused(() -> solver.solve(2, 0, a, two, two), "2 rows and 0 columns");
        assertRefused(() -> solver.cholesky(50_000, a, a), "fewer than 2147483647 elements");
        assertRefused(() -> solver.cholesky(2, ints, ints), "floats or doubles");
        assertRefused(() -> solver.qr(2, 2, a, a, a), "q and a overlap");
        assertArrayEquals(new float[] {1, 2, 3}, b.download());
        solver.close();
        assertClosed(() -> solver.cholesky(2, a, a), "CusolverHandle");
    }

    private <A> void checkSolve(Reals<A> reals, CusolverHandle solver, int n, int unused) {
        // The large entries stand off the diagonal, so the rows have to be swapped.
        double[] a = Reals.random(random, n * n);
        IntStream.range(0, n).forEach(i -> a[(i + 1) % n + i * n] += n + 1);
        double[] x = Reals.random(random, n * 3);
        double[] b = product(a, n, n, x);
        DeviceArray<A> matrix = reals.upload(a);
        DeviceArray<A> sides = reals.upload(b);
        DeviceArray<A> result = reals.result(x.length);
        solver.solve(n, 3, matrix, sides, result);
        reals.assertHolds(x, result);
        reals.assertHolds(a, matrix);
        reals.assertHolds(b, sides);
        solver.solve(n, 3, matrix, sides, sides);
        reals.assertHolds(x, sides);
    }

    private <A> void checkLeastSquares(Reals<A> reals, CusolverHandle solver, int m, int n) {
        double[] a = Reals.random(random, m * n);
        IntStream.range(0, Math.min(m, n)).forEach(i -> a[i * (m + 1)] += 4);
        double[] at = transposed(a, m);
        // The shortest solution is a sum of the matrix's rows.
        double[] shortest = product(at, n, m, Reals.random(random, m * 2));
        double[] b = m >= n ? Reals.random(random, m * 2) : product(a, m, n, shortest);
        DeviceArray<A> x = reals.result(n * 2);
        solver.leastSquares(m, n, 2, reals.upload(a), reals.upload(b), x);
        if (m >= n) {
            reals.assertClose(product(at, n, m, b), product(at, n, m, product(a, m, n, reals.download(x))));
        } else {
            reals.assertHolds(shortest, x);
        }
    }

    private <A> void checkCholesky(Reals<A> reals, CusolverHandle solver, int n, int unused) {
        double[] l = Reals.random(random, n * n);
        IntStream.range(0, n * n).forEach(i -> l[i] = i % n < i / n ? 0 : i % n == i / n ? l[i] + 12 : l[i]);
        DeviceArray<A> a = reals.upload(withoutUpperTriangle(product(l, n, n, transposed(l, n)), n));
        DeviceArray<A> result = reals.result(n * n);
        solver.cholesky(n, a, result);
        reals.assertHolds(l, result);
        solver.cholesky(n, a, a);
        reals.assertHolds(l, a);
    }

    private <A> void checkQr(Reals<A> reals, CusolverHandle solver, int m, int n) {
        int k = Math.min(m, n);
        double[] a = Reals.random(random, m * n);
        DeviceArray<A> q = reals.result(m * k);
        DeviceArray<A> r = reals.result(k * n);
        solver.qr(m, n, reals.upload(a), q, r);
        double[] triangle = reals.download(r);
        reals.assertClose(a, product(reals.download(q), m, k, triangle));
        assertOrthonormal(reals, reals.download(q), m);
        assertTrue(IntStream.range(0, k * n).allMatch(i -> i % k <= i / k || triangle[i] == 0));
    }

    private <A> void checkSvd(Reals<A> reals, CusolverHandle solver, int m, int n) {
        int k = Math.min(m, n);
        double[] a = Reals.random(random, m * n);
        DeviceArray<A> matrix = reals.upload(a);
        DeviceArray<A> u = reals.result(m * k);
        DeviceArray<A> s = reals.result(k);
        DeviceArray<A> vt = reals.result(k * n);
        solver.svd(m, n, matrix, u, s, vt);
        double[] values = reals.download(s);
        reals.assertClose(a, product(product(reals.download(u), m, k, diagonal(values)), m, k, reals.download(vt)));
        assertOrthonormal(reals, reals.download(u), m);
        assertOrthonormal(reals, transposed(reals.download(vt), k), n);
        assertTrue(IntStream.range(1, k).allMatch(i -> values[i - 1] >= values[i]));

        DeviceArray<A> alone = reals.result(k);
        solver.singularValues(m, n, matrix, alone);
        reals.assertHolds(values, alone);
    }

    private <A> void checkEigen(Reals<A> reals, CusolverHandle solver, int n, int unused) {
        double[] half = Reals.random(random, n * n);
        double[] other = transposed(half, n);
        double[] a =
                IntStream.range(0, n * n).mapToDouble(i -> half[i] + other[i]).toArray();
        DeviceArray<A> matrix = reals.upload(withoutUpperTriangle(a, n));
        DeviceArray<A> w = reals.result(n);
        DeviceArray<A> v = reals.result(n * n);
        solver.symmetricEigen(n, matrix, w, v);
        double[] values = reals.download(w);
        double[] vectors = reals.download(v);
        reals.assertClose(product(a, n, n, vectors), product(vectors, n, n, diagonal(values)));
        assertOrthonormal(reals, vectors, n);
        assertTrue(IntStream.range(1, n).allMatch(i -> values[i - 1] <= values[i]));

        DeviceArray<A> alone = reals.result(n);
        solver.symmetricEigenvalues(n, matrix, alone);
        reals.assertHolds(values, alone);
    }

    private static <A> void checkPivots(Reals<A> reals, CusolverHandle solver) {
        double[] singular = {1, 2, 0, 2, 4, 0, 0, 0, 1};
        DeviceArray<A> a = reals.upload(singular);
        DeviceArray<A> b = reals.upload(1, 1, 1);
        assertPivot(1, () -> solver.solve(3, 1, a, b, reals.result(3)), "solve: the matrix is singular. Pivot 1");
        reals.assertHolds(singular, a);
        assertPivot(2, () -> solver.cholesky(3, reals.upload(diagonal(1, 1, -1)), a), "not positive definite");
        assertPivot(
                1, () -> solver.leastSquares(3, 2, 1, reals.upload(1, 2, 3, 0, 0, 0), b, reals.result(2)), "full rank");

        DeviceArray<int[]> info = reals.device().allocate(int[].class, 1);
        solver.cholesky(2, reals.upload(diagonal(1, -1)), reals.result(4), info);
        assertArrayEquals(new int[] {2}, info.download());
        solver.solve(1, 1, reals.upload(2), reals.upload(2), reals.result(1), info);
        assertArrayEquals(new int[] {0}, info.download());
    }

    private static void assertPivot(int pivot, Executable call, String text) {
        assertEquals(
                pivot, assertFails(SingularMatrixException.class, call, text).pivot());
    }

    private static void assertOrthonormal(Reals<?> reals, double[] matrix, int rows) {
        double[] ones = new double[matrix.length / rows];
        Arrays.fill(ones, 1);
        reals.assertClose(diagonal(ones), product(transposed(matrix, rows), ones.length, rows, matrix));
    }

    /** Puts a wrong number wherever a function is not to look. */
    private static double[] withoutUpperTriangle(double[] a, int n) {
        return IntStream.range(0, n * n)
                .mapToDouble(i -> i % n < i / n ? 99 : a[i])
                .toArray();
    }

    private static void forEachSize(Device device, Check check) {
        try (CusolverHandle solver = CusolverHandle.on(device.queue())) {
            Reals.of(device).forEach(reals -> Arrays.stream(SIZES).forEach(n -> check.run(reals, solver, n, n)));
        }
    }

    private static void forEachShape(Device device, Check check) {
        try (CusolverHandle solver = CusolverHandle.on(device.newQueue())) {
            Reals.of(device)
                    .forEach(reals -> Arrays.stream(SHAPES).forEach(it -> check.run(reals, solver, it[0], it[1])));
        }
    }
}
