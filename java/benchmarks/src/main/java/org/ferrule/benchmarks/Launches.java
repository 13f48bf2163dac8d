package org.ferrule.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.Program;
import org.ferrule.Source;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * The cost of a launch with four arguments, of which one is new each time, under JMH: a batch of launches and one wait, divided by their number.
 *
 * <p>JMH is run in this JVM, once for each side in each round. A launch's cost drifts by more than the difference
 * that is measured, so forks, which run one side after the other, would measure the drift.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Launches.BATCH)
public class Launches {
    static final int BATCH = 1000;
    private static final int ROUNDS = 61;
    private static final int LENGTH = 256;

    interface Bound {
        void scale(Grid grid, float factor, DeviceArray<float[]> x, DeviceArray<float[]> y, int n);
    }

    private record Subject(
            Baseline baseline,
            Device device,
            Kernel kernel,
            Bound bound,
            PreparedLaunch prepared,
            DeviceArray<float[]> x,
            DeviceArray<float[]> y) {}

    private static volatile @Nullable Subject subject;
    private static volatile @Nullable Peer peer;

    @Benchmark
    public void ferrule() {
        Subject it = Objects.requireNonNull(subject);
        for (int i = 0; i < BATCH; i++) {
            it.kernel.launch(Grid.covering(LENGTH), 2f, it.x, it.y, LENGTH - 1 + i % 2);
        }
        it.device.queue().finish();
    }

    @Benchmark
    public void bound() {
        Subject it = Objects.requireNonNull(subject);
        for (int i = 0; i < BATCH; i++) {
            it.bound.scale(Grid.covering(LENGTH), 2f, it.x, it.y, LENGTH - 1 + i % 2);
        }
        it.device.queue().finish();
    }

    @Benchmark
    public void nativeLoop() {
        Subject it = Objects.requireNonNull(subject);
        it.baseline.launch(BATCH);
    }

    @Benchmark
    public void prepared() {
        Subject it = Objects.requireNonNull(subject);
        for (int i = 0; i < BATCH; i++) {
            it.prepared.set(3, LENGTH - 1 + i % 2).launch();
        }
        it.device.queue().finish();
    }

    @Benchmark
    public void peer() {
        Objects.requireNonNull(peer).launch(BATCH);
    }

    static void measure(Device device, Baseline baseline, List<Peer> peers, Table table) {
        Program program = device.compile(Source.of(Baseline.kernel(device.info())));
        try (DeviceArray<float[]> x = device.allocate(float[].class, LENGTH);
                DeviceArray<float[]> y = device.allocate(float[].class, LENGTH)) {
            Kernel kernel = program.kernel("scale");
            PreparedLaunch prepared = kernel.prepare(Grid.covering(LENGTH), 2f, x, y, LENGTH);
            subject = new Subject(baseline, device, kernel, program.bind(Bound.class), prepared, x, y);
            List<DoubleSupplier> rivals = new ArrayList<>();
            List.of("nativeLoop", "ferrule", "bound", "prepared").forEach(method -> rivals.add(() -> score(method)));
            peers.forEach(it -> rivals.add(() -> {
                peer = it;
                return score("peer");
            }));
            double[] nanos = Rounds.medians(ROUNDS, rivals);
            Map<String, Double> others = new LinkedHashMap<>();
            peers.forEach(it -> others.put(it.name, nanos[4 + others.size()]));
            Launches own = new Launches();
            table.add(Row.of(device, "launch", "ns", nanos[1])
                    .limit(nanos[0])
                    .garbage(allocated(own::ferrule))
                    .peers(others));
            table.add(Row.of(device, "bound launch", "ns", nanos[2])
                    .limit(nanos[0])
                    .garbage(allocated(own::bound)));
            table.add(Row.of(device, "prepared launch", "ns", nanos[3])
                    .limit(nanos[0])
                    .garbage(allocated(own::prepared)));
        }
    }

    /** Returns the bytes of heap for each launch of a batch. */
    private static double allocated(Runnable batch) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        batch.run();
        long before = threads.getCurrentThreadAllocatedBytes();
        batch.run();
        return (double) (threads.getCurrentThreadAllocatedBytes() - before) / BATCH;
    }

    private static double score(String method) {
        OptionsBuilder options = new OptionsBuilder();
        options.include(Launches.class.getName() + "." + method + "$")
                .forks(0)
                .warmupIterations(1)
                .warmupTime(TimeValue.milliseconds(5))
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(15))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        try {
            return new Runner(options.build()).runSingle().getPrimaryResult().getScore();
        } catch (RunnerException e) {
            throw new IllegalStateException(e);
        }
    }
}
