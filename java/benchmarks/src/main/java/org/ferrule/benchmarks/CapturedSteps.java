package org.ferrule.benchmarks;

import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Source;
import org.ferrule.cuda.cublas.CublasHandle;

/** A step of cuBLAS calls and kernels that is captured and replayed, against C's graph and against making the calls. */
final class CapturedSteps {
    private static final int PAIRS = 20;
    private static final int SIDE = 256;
    private static final int REPLAYS = 20;
    private static final int ROUNDS = 41;

    private CapturedSteps() {}

    static void measure(Device device, Baseline baseline, Table table) {
        Kernel scale = device.compile(Source.of(Baseline.kernel(device.info()))).kernel("scale");
        long inC = capture(baseline.handle, PAIRS);
        try (CublasHandle blas = CublasHandle.on(device.queue());
                DeviceArray<float[]> matrix = device.allocate(float[].class, SIDE * SIDE);
                DeviceArray<float[]> x = device.allocate(float[].class, SIDE);
                DeviceArray<float[]> y = device.allocate(float[].class, SIDE)) {
            Runnable step = () -> {
                for (int i = 0; i < PAIRS; i++) {
                    blas.sgemv(CUBLAS_OP_N, SIDE, SIDE, 1f, matrix, SIDE, x, 1, 0f, y, 1);
                    scale.launch(Grid.covering(SIDE), 2f, y, x, SIDE);
                }
            };
            try (Graph graph = device.queue().capture(step)) {
                DoubleSupplier limit = Rounds.micros(REPLAYS, () -> replay(inC, REPLAYS));
                double[] micros =
                        Rounds.medians(ROUNDS, List.of(repeated(device, graph::replay), limit, repeated(device, step)));
                table.add(Row.of(device, "captured step with cuBLAS", "us", micros[0])
                        .limit(micros[1])
                        .plain(micros[2]));
            }
        } finally {
            free(inC);
        }
    }

    private static DoubleSupplier repeated(Device device, Runnable step) {
        return Rounds.micros(REPLAYS, () -> {
            for (int i = 0; i < REPLAYS; i++) {
                step.run();
            }
            device.queue().finish();
        });
    }

    private static native long capture(long baseline, int pairs);

    private static native void replay(long step, int count);

    private static native void free(long step);
}
