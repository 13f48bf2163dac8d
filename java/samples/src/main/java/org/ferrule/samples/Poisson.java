package org.ferrule.samples;

import java.util.Arrays;
import java.util.Locale;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.cublas.CublasHandle;
import org.ferrule.cuda.cusparse.SparseMatrix;

/**
 * Solves Poisson's equation on a square grid whose border is zero, which gives the temperatures of a heated plate. cuSPARSE
 * multiplies with the sparse matrix, and cuBLAS does the rest of the conjugate gradients.
 */
public final class Poisson {
    private static final int[][] NEIGHBOURS = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

    private Poisson() {}

    public static void main(String[] args) {
        int side = 500;
        double[] heat = new double[side * side];
        Arrays.fill(heat, 1.0 / heat.length);
        try (Device device = Device.bestOf(Backend.CUDA)) {
            double[] temperatures = solve(device, side, heat, 1e-12);
            System.out.printf(
                    Locale.ROOT,
                    "The middle has %.5f. In plain Java, the equations are off by at most %.1e.%n",
                    temperatures[side / 2 * (side + 1)],
                    largestError(side, heat, temperatures));
        }
    }

    /**
     * Returns the solution once the residual's length is at most {@code tolerance}.
     *
     * @throws ArithmeticException if as many iterations as unknowns do not get there
     */
    static double[] solve(Device device, int side, double[] sources, double tolerance) {
        int n = sources.length;
        try (SparseMatrix<double[]> a = laplacian(device.queue(), side);
                CublasHandle blas = CublasHandle.on(device.queue());
                DeviceArray<double[]> x = device.allocate(double[].class, n);
                DeviceArray<double[]> residual = device.upload(sources);
                DeviceArray<double[]> direction = device.upload(sources);
                DeviceArray<double[]> product = device.allocate(double[].class, n)) {
            double error = blas.ddot(n, residual, 1, residual, 1);
            for (int iteration = 0; iteration <= n; iteration++) {
                if (Math.sqrt(error) <= tolerance) {
                    return x.download();
                }
                a.multiply(direction, product);
                double step = error / blas.ddot(n, direction, 1, product, 1);
                blas.daxpy(n, step, direction, 1, x, 1);
                blas.daxpy(n, -step, product, 1, residual, 1);
                double nextError = blas.ddot(n, residual, 1, residual, 1);
                blas.dscal(n, nextError / error, direction, 1);
                blas.daxpy(n, 1, residual, 1, direction, 1);
                error = nextError;
            }
            throw new ArithmeticException("The iteration does not reach a tolerance of " + tolerance + ".");
        }
    }

    /** Returns how far a solution is from its equations, by plain Java. */
    static double largestError(int side, double[] sources, double[] solution) {
        double largest = 0;
        for (int point = 0; point < solution.length; point++) {
            double sum = NEIGHBOURS.length * solution[point];
            for (int[] step : NEIGHBOURS) {
                int other = neighbour(side, point, step);
                sum -= other < 0 ? 0 : solution[other];
            }
            largest = Math.max(largest, Math.abs(sum - sources[point]));
        }
        return largest;
    }

    /** Each point's row has 4 for the point itself, and -1 for each neighbour. */
    private static SparseMatrix<double[]> laplacian(CommandQueue queue, int side) {
        int n = side * side;
        int count = n + NEIGHBOURS.length * side * (side - 1);
        int[] rows = new int[count];
        int[] columns = new int[count];
        double[] values = new double[count];
        int entry = 0;
        for (int point = 0; point < n; point++) {
            rows[entry] = point;
            columns[entry] = point;
            values[entry++] = NEIGHBOURS.length;
            for (int[] step : NEIGHBOURS) {
                int other = neighbour(side, point, step);
                if (other >= 0) {
                    rows[entry] = point;
                    columns[entry] = other;
                    values[entry++] = -1;
                }
            }
        }
        return SparseMatrix.ofCoordinates(queue, n, n, rows, columns, values);
    }

    /** Returns -1 for the border. */
    private static int neighbour(int side, int point, int[] step) {
        int row = point / side + step[0];
        int column = point % side + step[1];
        return row < 0 || row == side || column < 0 || column == side ? -1 : row * side + column;
    }
}
