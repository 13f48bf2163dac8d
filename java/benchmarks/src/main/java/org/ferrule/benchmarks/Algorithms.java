package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Philox;
import org.ferrule.parallel.Work;

/** The algorithms of {@code Parallel} on one length of input: against CUB and CuPy on CUDA, and against the JDK on a processor. */
final class Algorithms {
    private static final int ROUNDS = 5;
    private static final int WARM_UP_CALLS = 10_000;

    private final Device device;
    private final Table table;
    private final Rival cub;
    private final Rival cupy;
    private final int n;
    /** A rival's process must take turns with this one on the GPU, so each turn has several calls, and their median counts. */
    private final int repeats;

    private Algorithms(Device device, Table table, Rival cub, Rival cupy, int power) {
        this.device = device;
        this.table = table;
        this.cub = cub;
        this.cupy = cupy;
        this.n = 1 << power;
        this.repeats = isOnProcessor(device) ? 1 : power > 24 ? 15 : power > 16 ? 101 : 501;
    }

    static void measure(Device device, Table table) {
        boolean hasRivals = device.info().id().equals("cuda:0");
        try (Rival cupy = hasRivals ? Rival.cupy() : Rival.NONE;
                Rival cub = hasRivals ? Rival.cub() : Rival.NONE) {
            for (int power : isOnProcessor(device) ? List.of(24) : List.of(16, 24, 28)) {
                // CUB's side alone takes 7 GiB.
                if (device.info().memory() >= 96L << power) {
                    new Algorithms(device, table, cub, cupy, power).measureAll();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void measureAll() {
        Parallel gpu = Parallel.on(device);
        try (DeviceArray<float[]> a = device.allocate(float[].class, n);
                DeviceArray<float[]> b = device.allocate(float[].class, n);
                DeviceArray<int[]> ints = device.allocate(int[].class, n);
                DeviceArray<int[]> keys = device.allocate(int[].class, n);
                DeviceArray<int[]> values = device.allocate(int[].class, n)) {
            gpu.forEach(n, i -> {
                Work.elements(a)[i] = Philox.uniform(1, i);
                Work.elements(b)[i] = Philox.uniform(2, i);
                Work.elements(ints)[i] = (int) Philox.bits(3, i);
            });
            DeviceArray<float[]> floats = keys.as(float[].class);
            float[] hostFloats = isOnProcessor(device) ? a.download() : new float[0];
            int[] hostInts = isOnProcessor(device) ? ints.download() : new int[0];
            int[] hostKeys = new int[hostInts.length];
            Runnable restore = () -> {
                ints.copyTo(keys);
                System.arraycopy(hostInts, 0, hostKeys, 0, hostInts.length);
            };

            Runnable sumOnHost = () -> {
                var unused = IntStream.range(0, n)
                        .parallel()
                        .mapToDouble(i -> hostFloats[i])
                        .sum();
            };
            row("sum", () -> {}, () -> gpu.sum(a), sumOnHost);
            row(
                    "reduce a product",
                    () -> gpu.reduce(n, 0f, i -> Work.elements(a)[i] * Work.elements(b)[i], Float::sum));
            // The JDK can only scan in place.
            DeviceArray<int[]> scanned = isOnProcessor(device) ? keys : ints;
            row(
                    "scan ints",
                    () -> {},
                    () -> gpu.scan(scanned, keys),
                    () -> Arrays.parallelPrefix(hostKeys, Integer::sum));
            row("scan floats", () -> gpu.scan(a, floats));
            row("filter", () -> gpu.filter(a, i -> Work.elements(a)[i] < 0.5f).close());
            row(
                    "histogram",
                    () -> gpu.histogram(n, 256, i -> (int) (Work.elements(a)[i] * 256))
                            .close());
            row("sort", restore, () -> gpu.sort(keys), () -> Arrays.parallelSort(hostKeys));
            add("sort pairs", timed(restore, () -> gpu.sort(keys, values)), () -> Double.NaN);
            row("top 10", () -> gpu.topK(a, 10).close());
            row("uniform numbers", () -> gpu.forEach(n, i -> Work.elements(floats)[i] = Philox.uniform(4, i)));
            row("normal numbers", () -> gpu.forEach(n, i -> Work.elements(floats)[i] = Philox.normal(4, i)));
        }
    }

    private void row(String work, Runnable own) {
        add(work, timed(() -> {}, own), () -> Double.NaN);
    }

    private void row(String work, Runnable prepare, Runnable own, Runnable onHost) {
        add(work, timed(prepare, own), isOnProcessor(device) ? timed(prepare, onHost) : () -> Double.NaN);
    }

    private void add(String work, DoubleSupplier own, DoubleSupplier plain) {
        double[] micros = Rounds.medians(
                ROUNDS, List.of(own, () -> cub.micros(work, n, repeats), plain, () -> cupy.micros(work, n, repeats)));
        table.add(Row.of(device, work + ", 2^" + Integer.numberOfTrailingZeros(n), "us", micros[0])
                .limit(micros[1])
                .plain(micros[2])
                .peers(Double.isNaN(micros[3]) ? Map.of() : Map.of("CuPy", micros[3])));
    }

    /** The time runs from an idle device until it is idle again. */
    private DoubleSupplier timed(Runnable prepare, Runnable work) {
        DoubleSupplier once = Rounds.micros(1, () -> {
            work.run();
            device.queue().finish();
        });
        // The shortest input comes first, and has the JIT compile what all lengths use.
        for (int call = 0; call < (n == 1 << 16 ? WARM_UP_CALLS : 0); call++) {
            var unused = once.getAsDouble();
        }
        return () -> DoubleStream.generate(() -> {
                    prepare.run();
                    device.queue().finish();
                    return once.getAsDouble();
                })
                .limit(repeats)
                .sorted()
                .toArray()[repeats / 2];
    }

    private static boolean isOnProcessor(Device device) {
        return device.info().kind() == DeviceInfo.Kind.CPU;
    }
}
