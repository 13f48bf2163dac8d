package org.ferrule.samples;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.cusolver.CusolverHandle;

/** Runs each of cuSOLVER's common jobs on one matrix, and multiplies its results back in plain Java. */
public final class Solvers {
    private Solvers() {}

    public static void main(String[] args) {
        try (Device device = Device.bestOf(Backend.CUDA)) {
            errors(device, 200)
                    .forEach((job, error) -> System.out.printf(Locale.ROOT, "%s is off by %.1e.%n", job, error));
        }
    }

    /** Returns each job's largest error. The matrix is symmetric and positive definite, so that it suits them all. */
    static Map<String, Double> errors(Device device, int n) {
        double[] matrix = make(n * n, i -> 1.0 / (1 + Math.abs(i % n - i / n)));
        double[] sides = make(n, Math::sin);
        Map<String, Double> errors = new LinkedHashMap<>();
        try (CusolverHandle solver = CusolverHandle.on(device.queue());
                DeviceArray<double[]> a = device.upload(matrix);
                DeviceArray<double[]> b = device.upload(sides);
                DeviceArray<double[]> x = device.allocate(double[].class, n);
                DeviceArray<double[]> left = device.allocate(double[].class, matrix.length);
                DeviceArray<double[]> right = device.allocate(double[].class, matrix.length)) {
            solver.solve(n, 1, a, b, x);
            errors.put("solve", distance(sides, product(n, matrix, x.download())));

            // With only the first half of the columns, what is left over stands at a right angle to each of them.
            solver.leastSquares(n, n / 2, 1, a.slice(0, (long) n * (n / 2)), b, x.slice(0, n / 2));
            x.slice(n / 2, n).fill(0.0);
            double[] fitted = product(n, matrix, x.download());
            double[] angles = product(n, transposed(n, matrix), make(n, i -> sides[i] - fitted[i]));
            errors.put("leastSquares", distance(new double[n / 2], angles));

            solver.cholesky(n, a, left);
            errors.put("cholesky", distance(matrix, product(n, left.download(), transposed(n, left.download()))));

            solver.qr(n, n, a, left, right);
            errors.put("qr", distance(matrix, product(n, left.download(), right.download())));

            solver.svd(n, n, a, left, x, right);
            errors.put("svd", distance(matrix, product(n, scaled(left.download(), x.download()), right.download())));

            solver.symmetricEigen(n, a, x, left);
            errors.put(
                    "symmetricEigen",
                    distance(product(n, matrix, left.download()), scaled(left.download(), x.download())));
        }
        return errors;
    }

    /** Multiplies a square matrix with another matrix or a vector. All are stored by columns. */
    private static double[] product(int n, double[] a, double[] b) {
        return make(
                b.length,
                i -> IntStream.range(0, n)
                        .mapToDouble(k -> a[i % n + k * n] * b[k + i / n * n])
                        .sum());
    }

    private static double[] transposed(int n, double[] a) {
        return make(a.length, i -> a[i / n + i % n * n]);
    }

    /** Multiplies each column with its own factor. */
    private static double[] scaled(double[] a, double[] factors) {
        return make(a.length, i -> a[i] * factors[i / factors.length]);
    }

    private static double distance(double[] expected, double[] actual) {
        return IntStream.range(0, expected.length)
                .mapToDouble(i -> Math.abs(expected[i] - actual[i]))
                .max()
                .orElseThrow();
    }

    private static double[] make(int count, IntToDoubleFunction element) {
        return IntStream.range(0, count).mapToDouble(element).toArray();
    }
}
