package org.ferrule.testing;

import static org.ferrule.testing.Eventually.assertBecomes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.Program;

/**
 * {@code soak [SECONDS]}: runs {@link Workload}s on the best device, and fails if the process grows. It needs Linux.
 *
 * <p>The levels are taken while the work runs, with no forced collection, because that is what a server would see. They
 * rise and fall with the collector, so the lowest of the second half is compared with the highest of the warm-up.
 */
public final class Soak {
    private static final int THREADS = 8;
    private static final double MOST_GROWTH = 1.05;
    /** A level may pass the warm-up's highest by this factor for a moment. */
    private static final double HIGHEST_PEAK = 1.5;

    private static final List<String> LEVELS = List.of("resident KiB", "threads", "open files");

    private Soak() {}

    public static void main(String[] args) throws Exception {
        long seconds = args.length == 0 ? 600 : Long.parseLong(args[0]);
        List<long[]> samples = new CopyOnWriteArrayList<>();
        try (Device device = Device.best()) {
            System.out.println(device.info() + ", " + THREADS + " threads");
            String idle = device.usage().toString();
            long steps = run(device, Duration.ofSeconds(seconds), samples);
            // The arrays that were dropped on purpose.
            assertBecomes(
                    () -> {
                        System.gc();
                        return idle.equals(device.usage().toString());
                    },
                    "nothing is left open");
            System.out.println(steps + " steps in " + seconds + " s, all right, and nothing left open");
        }
        boolean grew = false;
        for (int level = 0; level < LEVELS.size(); level++) {
            long warm =
                    statistics(samples.subList(0, samples.size() / 3), level).getMax();
            LongSummaryStatistics late = statistics(samples.subList(samples.size() / 2, samples.size()), level);
            System.out.printf(
                    Locale.ROOT,
                    "%s: up to %d in the first third, and %d to %d in the second half%n",
                    LEVELS.get(level),
                    warm,
                    late.getMin(),
                    late.getMax());
            grew |= late.getMin() > MOST_GROWTH * (double) warm || late.getMax() > HIGHEST_PEAK * (double) warm;
        }
        System.exit(grew ? 1 : 0);
    }

    /** Returns the number of steps. One more thread takes a hundred samples of the levels meanwhile. */
    private static long run(Device device, Duration time, List<long[]> samples) {
        long end = System.nanoTime() + time.toNanos();
        LongAdder steps = new LongAdder();
        try (Program common = Kernels.common(device);
                CommandQueue second = device.newQueue();
                SharedArrays shared = new SharedArrays(common)) {
            Threads.run(THREADS + 1, index -> {
                if (index == THREADS) {
                    while (System.nanoTime() < end) {
                        samples.add(new long[] {residentKib(), entries("task"), entries("fd")});
                        LockSupport.parkNanos(time.toNanos() / 100);
                    }
                    return;
                }
                try (Workload work = new Workload(common, List.of(device.queue(), second), shared, index)) {
                    for (; System.nanoTime() < end; steps.increment()) {
                        work.step();
                    }
                }
            });
        }
        return steps.sum();
    }

    private static LongSummaryStatistics statistics(List<long[]> samples, int level) {
        return samples.stream().mapToLong(sample -> sample[level]).summaryStatistics();
    }

    public static long residentKib() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
            return lines.filter(line -> line.startsWith("VmRSS:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long entries(String folder) {
        try (Stream<Path> all = Files.list(Path.of("/proc/self", folder))) {
            return all.count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
