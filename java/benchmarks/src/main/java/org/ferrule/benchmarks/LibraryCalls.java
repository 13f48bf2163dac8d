package org.ferrule.benchmarks;

import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.cublas.CublasHandle;
import org.ferrule.cuda.cusolver.CusolverHandle;
import org.ferrule.cuda.cusparse.SparseMatrix;

/**
 * The time that the host spends in a small call through a library's object, against the same call in a native loop. Both
 * sides use one handle and one stream, and the wait for the device is not timed.
 */
final class LibraryCalls {
    private static final int SIDE = 16;
    /** So few calls never fill the driver's queue. */
    private static final int CALLS = 40;

    private static final int WARM_UP_ROUNDS = 400;
    private static final int ROUNDS = 201;

    private LibraryCalls() {}

    static void measure(Device device, Table table) {
        int[] offsets = IntStream.rangeClosed(0, SIDE).toArray();
        int[] indices = IntStream.range(0, SIDE).toArray();
        float[] identity = new float[SIDE * SIDE];
        IntStream.range(0, SIDE).forEach(i -> identity[i * (SIDE + 1)] = 1);
        try (CublasHandle blas = CublasHandle.on(device.queue());
                CusolverHandle solver = CusolverHandle.on(device.queue());
                SparseMatrix<float[]> sparse =
                        SparseMatrix.ofCsr(device.queue(), SIDE, SIDE, offsets, indices, new float[SIDE]);
                DeviceArray<float[]> a = device.upload(identity);
                DeviceArray<float[]> x = device.allocate(float[].class, SIDE);
                DeviceArray<float[]> y = device.allocate(float[].class, SIDE);
                DeviceArray<int[]> info = device.allocate(int[].class, 1);
                DeviceArray<int[]> offsetsInC = device.upload(offsets);
                DeviceArray<float[]> matrixInC = device.upload(identity);
                DeviceArray<byte[]> restInC = device.allocate(byte[].class, 16 << 20)) {
            long context = CUcontext.of(device).address();
            long counting = CUdeviceptr.of(offsetsInC).address();
            long matrix = CUdeviceptr.of(matrixInC).address();
            long rest = CUdeviceptr.of(restInC).address();
            compare(
                    device,
                    table,
                    "CublasHandle.saxpy",
                    () -> blas.saxpy(SIDE, 2f, x, 1, y, 1),
                    () -> axpy(context, blas.handle().address(), rest, SIDE, CALLS));
            compare(
                    device,
                    table,
                    "SparseMatrix.multiply",
                    () -> sparse.multiply(x, y),
                    () -> multiply(context, sparse.handle().address(), counting, rest, SIDE, CALLS));
            compare(
                    device,
                    table,
                    "CusolverHandle.solve",
                    () -> solver.solve(SIDE, 1, a, x, x, info),
                    () -> solve(context, solver.handle().address(), matrix, rest, SIDE, CALLS));
        }
    }

    /** {@code inC} returns the microseconds of one of its calls. */
    private static void compare(Device device, Table table, String name, Runnable call, DoubleSupplier inC) {
        DoubleSupplier own = thenWait(device, Rounds.microsEach(CALLS, call));
        Rounds.medians(WARM_UP_ROUNDS, List.of(own));
        double[] micros = Rounds.medians(ROUNDS, List.of(own, thenWait(device, inC)));
        table.add(Row.of(device, "call of " + name, "us", micros[0]).limit(micros[1]));
    }

    private static DoubleSupplier thenWait(Device device, DoubleSupplier measure) {
        return () -> {
            double figure = measure.getAsDouble();
            device.queue().finish();
            return figure;
        };
    }

    private static native double axpy(long context, long handle, long memory, int n, int count);

    private static native double multiply(long context, long handle, long counting, long memory, int n, int count);

    private static native double solve(long context, long handle, long matrix, long memory, int n, int count);
}
