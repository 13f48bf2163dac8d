package org.ferrule.benchmarks;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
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
 * The cost of a launch with four arguments, under JMH: a batch of launches and one wait, divided by their number.
 *
 * <p>JMH is run in this JVM, once for each side in each round. A launch's cost drifts by more than the difference
 * that is measured, so forks, which run one side after the other, would measure the drift.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(Launches.BATCH)
public class Launches {
    static final int BATCH = 1000;
    private static final int ROUNDS = 21;
    private static final int LENGTH = 256;

    interface Bound {
        void scale(Grid grid, float factor, DeviceArray<float[]> x, DeviceArray<float[]> y, int n);
    }

    private record Subject(
            Baseline baseline,
            Device device,
            Kernel kernel,
            Bound bound,
            DeviceArray<float[]> x,
            DeviceArray<float[]> y,
            boolean vary) {}

    private static volatile @Nullable Subject subject;

    @Benchmark
    public void ferrule() {
        Subject it = Objects.requireNonNull(subject);
        for (int i = 0; i < BATCH; i++) {
            it.kernel.launch(Grid.covering(LENGTH), 2f, it.x, it.y, it.vary ? LENGTH - 1 + i % 2 : LENGTH);
        }
        it.device.queue().finish();
    }

    @Benchmark
    public void bound() {
        Subject it = Objects.requireNonNull(subject);
        for (int i = 0; i < BATCH; i++) {
            it.bound.scale(Grid.covering(LENGTH), 2f, it.x, it.y, it.vary ? LENGTH - 1 + i % 2 : LENGTH);
        }
        it.device.queue().finish();
    }

    @Benchmark
    public void nativeLoop() {
        Subject it = Objects.requireNonNull(subject);
        it.baseline.launch(BATCH, it.vary);
    }

    static void measure(Device device, Baseline baseline, Table table) {
        Program program = device.compile(Source.of(Baseline.kernel(device.info())));
        Bound bound = program.bind(Bound.class);
        try (DeviceArray<float[]> x = device.allocate(float[].class, LENGTH);
                DeviceArray<float[]> y = device.allocate(float[].class, LENGTH)) {
            for (boolean vary : new boolean[] {false, true}) {
                subject = new Subject(baseline, device, program.kernel("scale"), bound, x, y, vary);
                double[] micros = Rounds.medians(
                        ROUNDS, List.of(() -> score("ferrule"), () -> score("nativeLoop"), () -> score("bound")));
                table.time(device, vary ? "launch, one argument new" : "launch, same arguments", micros[0], micros[1]);
                table.time(device, vary ? "bound, one argument new" : "bound, same arguments", micros[2], micros[1]);
            }
        }
    }

    private static double score(String method) {
        OptionsBuilder options = new OptionsBuilder();
        options.include(Launches.class.getName() + "." + method + "$")
                .forks(0)
                .warmupIterations(1)
                .warmupTime(TimeValue.milliseconds(20))
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(60))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        try {
            return new Runner(options.build()).runSingle().getPrimaryResult().getScore();
        } catch (RunnerException e) {
            throw new IllegalStateException(e);
        }
    }
}
