package org.ferrule.samples;

import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;

import java.util.Arrays;
import java.util.Locale;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.cuda.cublas.CublasHandle;

/**
 * Solves A x = b by conjugate gradients. One iteration is six small pieces of work, so it is captured once and replayed.
 * The products come from cuBLAS on CUDA, and from kernels on OpenCL. All scalars stay on the device, and the host reads the
 * residual only now and then.
 */
public final class ConjugateGradients {
    private static final int ITERATIONS_PER_CHECK = 10;
    /** The group that sums a dot product in conjugate_gradients.cl. */
    private static final int DOT_GROUP = 32;

    /** The two products of an iteration. */
    private interface Products extends AutoCloseable {
        void multiply(DeviceArray<float[]> matrix, DeviceArray<float[]> vector, DeviceArray<float[]> result);

        void dot(DeviceArray<float[]> left, DeviceArray<float[]> right, DeviceArray<float[]> result);

        @Override
        default void close() {}
    }

    private record Cublas(CublasHandle blas, int n) implements Products {
        @Override
        public void multiply(DeviceArray<float[]> matrix, DeviceArray<float[]> vector, DeviceArray<float[]> result) {
            blas.sgemv(CUBLAS_OP_N, n, n, 1f, matrix, n, vector, 1, 0f, result, 1);
        }

        @Override
        public void dot(DeviceArray<float[]> left, DeviceArray<float[]> right, DeviceArray<float[]> result) {
            blas.sdot(n, left, 1, right, 1, result);
        }

        @Override
        public void close() {
            blas.close();
        }
    }

    private record Kernels(Program program, int n) implements Products {
        @Override
        public void multiply(DeviceArray<float[]> matrix, DeviceArray<float[]> vector, DeviceArray<float[]> result) {
            program.kernel("multiply").launch(Grid.covering(n), matrix, vector, result, n);
        }

        @Override
        public void dot(DeviceArray<float[]> left, DeviceArray<float[]> right, DeviceArray<float[]> result) {
            program.kernel("dot_product").launch(Grid.exactly(DOT_GROUP).inGroupsOf(DOT_GROUP), left, right, result, n);
        }
    }

    private ConjugateGradients() {}

    public static void main(String[] args) {
        int n = 1000;
        float[] matrix = new float[n * n];
        for (int i = 0; i < matrix.length; i++) {
            matrix[i] = 1f / (1 + Math.abs(i / n - i % n));
        }
        float[] ones = new float[n];
        Arrays.fill(ones, 1);
        float[] solution;
        try (Device device = Device.best()) {
            solution = solve(device, matrix, ones, 1e-5f);
        }
        double worst = 0;
        for (int row = 0; row < n; row++) {
            double sum = 0;
            for (int column = 0; column < n; column++) {
                sum += (double) matrix[row * n + column] * solution[column];
            }
            worst = Math.max(worst, Math.abs(sum - 1));
        }
        System.out.printf(Locale.ROOT, "In plain Java, A x differs from b by at most %.6f.%n", worst);
    }

    /**
     * Returns x for a symmetric, positive definite matrix, once the residual's length is at most {@code tolerance}.
     *
     * @throws ArithmeticException if ten times as many iterations as rows do not get there
     */
    public static float[] solve(Device device, float[] matrix, float[] b, float tolerance) {
        int n = b.length;
        Source source = Source.resource(ConjugateGradients.class, "conjugate_gradients");
        try (Program program = device.compile(source.define("DOT_GROUP", DOT_GROUP));
                Products products = device.info().backend() == Backend.CUDA
                        ? new Cublas(CublasHandle.on(device.queue()), n)
                        : new Kernels(program, n);
                DeviceArray<float[]> a = device.upload(matrix);
                DeviceArray<float[]> x = device.allocate(float[].class, n);
                DeviceArray<float[]> residual = device.upload(b);
                DeviceArray<float[]> direction = device.upload(b);
                DeviceArray<float[]> product = device.allocate(float[].class, n);
                DeviceArray<float[]> curvature = device.allocate(float[].class, 1);
                DeviceArray<float[]> error = device.allocate(float[].class, 1);
                DeviceArray<float[]> nextError = device.allocate(float[].class, 1);
                Graph iteration = device.queue().capture(() -> {
                    Grid grid = Grid.covering(n);
                    products.multiply(a, direction, product);
                    products.dot(direction, product, curvature);
                    program.kernel("advance").launch(grid, x, residual, direction, product, error, curvature, n);
                    products.dot(residual, residual, nextError);
                    program.kernel("turn").launch(grid, direction, residual, nextError, error, n);
                    nextError.copyTo(error);
                })) {
            products.dot(residual, residual, error);
            for (int check = 0; check <= n; check++) {
                if (error.download()[0] <= tolerance * tolerance) {
                    return x.download();
                }
                for (int i = 0; i < ITERATIONS_PER_CHECK; i++) {
                    iteration.replay();
                }
            }
            throw new ArithmeticException("The iteration does not converge. Is the matrix positive definite?");
        }
    }
}
