package org.ferrule.benchmarks;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.Source;

/** What programs do beside single launches and copies. */
final class Programs {
    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the allocation.
    private static volatile byte[] garbage = {};

    private Programs() {}

    static void measure(Device device, Baseline baseline, Table table) {
        Kernel scale = device.compile(Source.of(Baseline.kernel(device.info()))).kernel("scale");
        graph(scale, device, baseline, table);
        allocation(device, baseline, table);
        if (baseline.bytes >= 1 << 30) {
            float[] data = new float[1 << 28];
            try (DeviceArray<float[]> array = device.allocateUninitialized(float[].class, data.length)) {
                roundTrip(scale, array, data, baseline, table);
            }
        }
    }

    private static void graph(Kernel scale, Device device, Baseline baseline, Table table) {
        int replays = 20;
        DeviceArray<float[]> x = device.allocate(float[].class, 256);
        DeviceArray<float[]> y = device.allocate(float[].class, 256);
        PreparedLaunch launch = scale.prepare(Grid.covering(256), 2f, x, y, 256);
        try (x;
                y;
                Graph graph = device.record(steps -> {
                    for (int i = 0; i < Baseline.GRAPH_LAUNCHES; i++) {
                        steps.launch(launch);
                    }
                })) {
            Runnable replay = () -> {
                for (int i = 0; i < replays; i++) {
                    graph.replay();
                }
                device.queue().finish();
            };
            double[] micros = Rounds.medians(
                    15,
                    List.of(Rounds.micros(replays, replay), Rounds.micros(replays, () -> baseline.replay(replays))));
            table.add(Row.of(device, "graph of " + Baseline.GRAPH_LAUNCHES + " launches", "us", micros[0])
                    .limit(micros[1]));
        }
    }

    private static void allocation(Device device, Baseline baseline, Table table) {
        int bytes = 16 << 20;
        Runnable pooled = () -> {
            for (int i = 0; i < 5000; i++) {
                device.allocateUninitialized(byte[].class, bytes).close();
            }
            device.queue().finish();
        };
        double[] micros = Rounds.medians(
                15, List.of(Rounds.micros(5000, pooled), Rounds.micros(100, () -> baseline.allocate(100, bytes))));
        table.add(Row.of(device, "allocate and close 16 MiB", "us", micros[0]).plain(micros[1]));
    }

    /** The plain way is given its kernel for nothing: it makes only the two copies. */
    private static void roundTrip(
            Kernel scale, DeviceArray<float[]> array, float[] data, Baseline baseline, Table table) {
        Runnable ferrule = () -> {
            array.upload(data);
            scale.launch(Grid.covering(data.length), 1f, array, array, data.length);
            array.download(data);
        };
        Runnable plain = () -> {
            baseline.copyPlain(data, true);
            baseline.copyPlain(data, false);
        };
        double[] millis = Rounds.medians(7, List.of(Rounds.micros(1000, ferrule), Rounds.micros(1000, plain)));
        table.add(Row.of(array.device(), "1 GiB in, kernel, 1 GiB out", "ms", millis[0])
                .plain(millis[1]));
        double[] stalls = Rounds.medians(3, List.of(() -> longestStall(ferrule), () -> longestStall(plain)));
        table.add(Row.of(array.device(), "another thread's stall", "ms", stalls[0])
                .plain(stalls[1]));
    }

    /** Repeats some work until a thread that allocates has met a collection, and returns its longest pause in ms. */
    private static double longestStall(Runnable work) {
        AtomicBoolean stop = new AtomicBoolean();
        long before = collections();
        CompletableFuture<Long> longest = CompletableFuture.supplyAsync(() -> {
            long most = 0;
            for (long last = System.nanoTime(); !stop.get(); ) {
                garbage = new byte[16 << 10];
                long now = System.nanoTime();
                most = Math.max(most, now - last);
                last = now;
            }
            return most;
        });
        while (collections() == before) {
            work.run();
        }
        stop.set(true);
        return (double) longest.join() / 1e6;
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
