package org.ferrule.cuda.cusolver;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.function.Consumer;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.cuda.Reals;
import org.ferrule.testing.OnEveryDevice;

/** cuSOLVER chooses its kernels by a matrix's size, so each call is captured at several. */
class SolverCaptureTest {
    private static final int[] SIZES = {2, 100, 1100};

    /** A diagonal matrix that is replaced between replays, and room for results. */
    private record Problem(
            CusolverHandle solver,
            int n,
            DeviceArray<double[]> a,
            DeviceArray<double[]> result,
            DeviceArray<int[]> info) {
        static Problem of(Device device, int n) {
            return new Problem(
                    CusolverHandle.on(device.queue()),
                    n,
                    device.allocate(double[].class, (long) n * n),
                    device.allocate(double[].class, (long) n * n),
                    device.upload(new int[] {-1}));
        }

        double[] scaledIdentity(double scale) {
            double[] values = new double[n];
            Arrays.fill(values, scale);
            return Reals.diagonal(values);
        }

        /** Replays for two matrices, and compares the magnitudes of the result with a multiple of the identity. */
        void check(Runnable work, double forFour, double forSixteen) {
            try (Graph graph = a.device().queue().capture(work)) {
                for (int scale : new int[] {4, 16}) {
                    a.upload(scaledIdentity(scale));
                    graph.replay();
                    double[] magnitudes =
                            Arrays.stream(result.download()).map(Math::abs).toArray();
                    assertArrayEquals(scaledIdentity(scale == 4 ? forFour : forSixteen), magnitudes, 1e-12, "n = " + n);
                }
            }
        }
    }

    @OnEveryDevice(CUDA)
    void aSystemIsSolvedAtEachReplay(Device device) {
        forEachSize(device, it -> {
            DeviceArray<double[]> b = device.upload(it.scaledIdentity(32));
            it.check(() -> it.solver.solve(it.n, it.n, it.a, b, it.result, it.info), 8, 2);
            assertArrayEquals(new int[] {0}, it.info.download());
        });
    }

    @OnEveryDevice(CUDA)
    void choleskyRunsAtEachReplay(Device device) {
        forEachSize(device, it -> it.check(() -> it.solver.cholesky(it.n, it.a, it.result, it.info), 2, 4));
    }

    @OnEveryDevice(CUDA)
    void qrRunsAtEachReplay(Device device) {
        forEachSize(device, it -> {
            DeviceArray<double[]> q = device.allocate(double[].class, it.a.length());
            it.check(() -> it.solver.qr(it.n, it.n, it.a, q, it.result), 4, 16);
        });
    }

    @OnEveryDevice(CUDA)
    void whatWaitsIsRefusedWithTheWayOut(Device device) {
        Problem it = Problem.of(device, 1);
        assertFails(
                IllegalStateException.class,
                () -> device.queue().capture(() -> it.solver.cholesky(1, it.a, it.result)),
                "cholesky cannot be captured",
                "Pass a DeviceArray for info");
        assertFails(
                IllegalStateException.class,
                () -> device.queue().capture(() -> it.solver.singularValues(1, 1, it.a, it.result)),
                "singularValues cannot be captured");
    }

    private static void forEachSize(Device device, Consumer<Problem> check) {
        Arrays.stream(SIZES).forEach(n -> check.accept(Problem.of(device, n)));
    }
}
