package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.Program;

/** {@code soak [SECONDS]}: runs {@link Workload}s on the best device, and fails if the process grows. It needs Linux. */
public final class Soak {
    private static final int THREADS = 8;
    private static final double MOST_GROWTH = 1.05;
    private static final List<String> LEVELS = List.of("resident KiB", "threads", "open files");

    private Soak() {}

    public static void main(String[] args) throws Exception {
        Duration time = Duration.ofSeconds(args.length == 0 ? 600 : Long.parseLong(args[0]));
        // So that both levels are those of a device at rest.
        System.setProperty("ferrule.idle.millis", "500");
        boolean grew = false;
        try (Device device = Device.best()) {
            System.out.println(device.info() + ", " + THREADS + " threads");
            long[] warm = run(device, time.dividedBy(4), 0);
            long[] last = run(device, time, THREADS);
            for (int i = 0; i < LEVELS.size(); i++) {
                double growth = (double) last[i] / (double) warm[i];
                System.out.printf(
                        Locale.ROOT,
                        "%s: %d after warm-up, %d at the end (%.3f x)%n",
                        LEVELS.get(i),
                        warm[i],
                        last[i],
                        growth);
                grew |= growth > MOST_GROWTH;
            }
        }
        System.exit(grew ? 1 : 0);
    }

    /** Returns the process's levels, once all that was made has been closed or collected. */
    private static long[] run(Device device, Duration time, int firstSeed) throws IOException, InterruptedException {
        String idle = device.usage().toString();
        long start = System.nanoTime();
        LongAdder steps = new LongAdder();
        try (Program common = Kernels.common(device);
                CommandQueue second = device.newQueue()) {
            Threads.run(THREADS, index -> {
                try (Workload work = new Workload(common, List.of(device.queue(), second), firstSeed + (long) index)) {
                    for (; System.nanoTime() - start < time.toNanos(); steps.increment()) {
                        work.step();
                    }
                }
            });
        }
        device.queue().finish();
        // What one collection's cleaning lets go of is found by the next.
        for (int i = 0; i < 5; i++) {
            System.gc();
            Thread.sleep(400);
        }
        assertEquals(idle, device.usage().toString());
        System.out.println(steps + " steps in " + time.toSeconds() + " s, all right, and nothing left open");
        return new long[] {residentKib(), entries("task"), entries("fd")};
    }

    private static long residentKib() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    private static long entries(String folder) throws IOException {
        try (Stream<Path> all = Files.list(Path.of("/proc/self", folder))) {
            return all.count();
        }
    }
}
