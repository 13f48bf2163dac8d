package org.ferrule.benchmarks;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Source;
import org.ferrule.internal.kernel.LargeMethods;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** What a {@code forEach} costs beside its kernel: each call, its copies, and its translation. */
final class JavaLoops {
    private static final int SMALL = 256;
    private static final int LARGE = 64 << 20;
    private static final int BATCH = 1000;
    private static final int WARM_UP_BATCHES = 100;

    private JavaLoops() {}

    static void measure(Device device, Table table) {
        Kernel scale = device.compile(Source.of(Baseline.kernel(device.info()))).kernel("scale");
        repeated(device, scale, table);
        withCopies(device, scale, table);
        try (LargeMethods small = new LargeMethods(device, 10_000);
                LargeMethods large = new LargeMethods(device, 100_000)) {
            double[] millis = Rounds.medians(
                    5, List.of(Rounds.micros(1000, small::translate), Rounds.micros(1000, large::translate)));
            table.add(Row.of(device, "translate 10000 bytecodes", "ms", millis[0]));
            table.add(Row.of(device, "translate 100000 bytecodes", "ms", millis[1])
                    .limit(millis[0]));
        }
    }

    private static void repeated(Device device, Kernel scale, Table table) {
        Parallel gpu = Parallel.on(device);
        try (DeviceArray<float[]> x = device.allocate(float[].class, SMALL);
                DeviceArray<float[]> y = device.allocate(float[].class, SMALL)) {
            DoubleSupplier loops = Rounds.micros(BATCH / 1e3, () -> {
                for (int call = 0; call < BATCH; call++) {
                    float factor = call;
                    gpu.forEach(SMALL, i -> Work.elements(y)[i] = factor * Work.elements(x)[i]);
                }
                device.queue().finish();
            });
            DoubleSupplier launches = Rounds.micros(BATCH / 1e3, () -> {
                for (int call = 0; call < BATCH; call++) {
                    scale.launch(Grid.covering(SMALL), (float) call, x, y, SMALL);
                }
                device.queue().finish();
            });
            Rounds.medians(WARM_UP_BATCHES, List.of(loops, launches));
            double[] nanos = Rounds.medians(101, List.of(loops, launches));
            table.add(
                    Row.of(device, "forEach over DeviceArrays", "ns", nanos[0]).limit(nanos[1]));
        }
    }

    private static void withCopies(Device device, Kernel scale, Table table) {
        Parallel gpu = Parallel.on(device);
        float[] a = new float[LARGE];
        float[] b = new float[LARGE];
        try (DeviceArray<float[]> x = device.allocate(float[].class, LARGE);
                DeviceArray<float[]> y = device.allocate(float[].class, LARGE)) {
            DoubleSupplier loop = Rounds.micros(1000, () -> gpu.forEach(LARGE, i -> b[i] = 2 * a[i]));
            DoubleSupplier byHand = Rounds.micros(1000, () -> {
                x.upload(a);
                scale.launch(Grid.covering(LARGE), 2f, x, y, LARGE);
                y.download(b);
            });
            double[] millis = Rounds.medians(11, List.of(loop, byHand));
            table.add(Row.of(device, "forEach over 256 MiB arrays", "ms", millis[0])
                    .limit(millis[1]));
        }
    }
}
