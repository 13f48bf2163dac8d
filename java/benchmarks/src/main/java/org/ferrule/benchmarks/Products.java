package org.ferrule.benchmarks;

import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;

import java.util.Arrays;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.cublas.CublasHandle;

/** A product of square matrices from Java arrays to a Java array, against the same product with plain copies. */
final class Products {
    private static final int SIDE = 4096;
    private static final int ROUNDS = 15;

    private Products() {}

    static void measure(Device device, Baseline baseline, Table table) {
        float[] left = new float[SIDE * SIDE];
        Arrays.fill(left, 0.5f);
        float[] right = left.clone();
        float[] result = new float[left.length];
        try (CublasHandle blas = CublasHandle.on(device.queue());
                DeviceArray<float[]> a = device.upload(left);
                DeviceArray<float[]> b = device.upload(right);
                DeviceArray<float[]> c = device.upload(result)) {
            Runnable multiply =
                    () -> blas.sgemm(CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, 1, a, SIDE, b, SIDE, 0, c, SIDE);
            Runnable ferrule = () -> {
                a.upload(left);
                b.upload(right);
                multiply.run();
                c.download(result);
            };
            Runnable plain = () -> {
                baseline.copyPlain(left, true);
                baseline.copyPlain(right, true);
                multiply.run();
                device.queue().finish();
                baseline.copyPlain(result, false);
            };
            double[] millis = Rounds.medians(ROUNDS, List.of(Rounds.micros(1000, ferrule), Rounds.micros(1000, plain)));
            table.add(Row.of(device, "SGEMM of 4096, with copies", "ms", millis[0])
                    .plain(millis[1]));
        }
    }
}
