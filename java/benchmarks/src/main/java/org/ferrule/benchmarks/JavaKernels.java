package org.ferrule.benchmarks;

import static org.ferrule.parallel.Work.elements;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Float4;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Relax;

/** Kernels in Java against the same algorithms in C, on Java's parallel streams and in Aparapi. */
final class JavaKernels {
    private static final int ROUNDS = 7;

    /** {@code n} is the number of results, or their number along one side. */
    enum Problem {
        SAXPY("saxpy", "saxpy", false, 1 << 26, 1 << 23),
        BLUR("blur", "blur", true, 6144, 1024),
        PRODUCT("matrix product", "product", true, 1536, 384),
        TILED("tiled product", "tiled", true, 1536, 384),
        BODIES("n-body", "bodies", false, 3 << 14, 1 << 12),
        MANDELBROT("Mandelbrot", "mandelbrot", true, 4096, 512),
        OPTIONS("Black-Scholes", "options", false, 1 << 25, 1 << 19);

        final boolean isSquare;
        private final String title;
        private final String kernel;
        private final int onGpu;
        private final int onCpu;

        Problem(String title, String kernel, boolean isSquare, int onGpu, int onCpu) {
            this.title = title;
            this.kernel = kernel;
            this.isSquare = isSquare;
            this.onGpu = onGpu;
            this.onCpu = onCpu;
        }

        int results(int n) {
            return isSquare ? n * n : n;
        }
    }

    private final Device device;
    private final Problem problem;
    private final int n;
    private final int launches;
    private final float[] first;
    private final float[] second;
    private final DeviceArray<float[]> a;
    private final DeviceArray<float[]> b;
    private final DeviceArray<float[]> out;

    private JavaKernels(Device device, Problem problem) {
        boolean isGpu = device.info().kind() == DeviceInfo.Kind.GPU;
        this.device = device;
        this.problem = problem;
        this.n = isGpu ? problem.onGpu : problem.onCpu;
        this.launches = isGpu ? 10 : 1;
        this.first = randomFloats(problem == Problem.BODIES ? 4 * n : problem.results(n), 1);
        this.second = randomFloats(problem.results(n), 2);
        this.a = device.upload(first);
        this.b = device.upload(second);
        this.out = device.allocate(float[].class, problem.results(n));
    }

    static void measure(Device device, Table table) {
        if (!device.info().supportsDouble()) {
            return;
        }
        Source source = Source.resource(JavaKernels.class, "workloads");
        boolean isCuda = device.info().backend() == Backend.CUDA;
        Source precise = isCuda ? source : source.option("-cl-fp32-correctly-rounded-divide-sqrt");
        Program fused = device.compile(precise.define("EXACT", false));
        Program exact = device.compile((isCuda ? source.option("--fmad=false") : precise).define("EXACT", true));
        for (Problem problem : Problem.values()) {
            JavaKernels it = new JavaKernels(device, problem);
            it.compare(exact, fused, table);
            List.of(it.a, it.b, it.out).forEach(DeviceArray::close);
        }
    }

    private void compare(Program exact, Program fused, Table table) {
        float[] expected = new float[problem.results(n)];
        DoubleSupplier streams = Rounds.micros(1000, onStreams(expected));
        double onJvm = Math.min(streams.getAsDouble(), streams.getAsDouble());
        List<DoubleSupplier> rivals = new ArrayList<>();
        for (Runnable launch : List.of(
                inC(exact),
                inC(fused),
                inJava(Parallel.on(device)),
                inJava(Parallel.on(device, Relax.ROUNDING)),
                inJava(Parallel.on(device, Relax.ROUNDING, Relax.CHECKS)))) {
            out.fill(0f);
            launch.run();
            check(expected, out.download());
            rivals.add(Rounds.micros(1000.0 * launches, () -> {
                IntStream.range(0, launches).forEach(count -> launch.run());
                device.queue().finish();
            }));
        }
        Optional<AparapiPeer> peer = AparapiPeer.of(device.info(), problem, first, second, n);
        peer.ifPresent(it -> it.run(1));
        peer = peer.filter(AparapiPeer::hasRunOnDevice);
        peer.ifPresent(it -> {
            check(expected, it.results());
            rivals.add(Rounds.micros(1000.0 * launches, () -> it.run(launches)));
        });
        double[] millis = Rounds.medians(ROUNDS, rivals);
        peer.ifPresent(AparapiPeer::close);
        Map<String, Double> peers = peer.isPresent() ? Map.of("Aparapi", millis[5]) : Map.of();
        table.add(Row.of(device, problem.title + " in Java", "ms", millis[2])
                .limit(millis[0])
                .plain(onJvm)
                .peers(peers));
        table.add(Row.of(device, problem.title + ", ROUNDING", "ms", millis[3])
                .limit(millis[1])
                .peers(peers));
        table.add(Row.of(device, problem.title + ", ROUNDING and CHECKS", "ms", millis[4])
                .limit(millis[1])
                .peers(peers));
    }

    private Runnable inC(Program program) {
        Kernel kernel = program.kernel(problem.kernel);
        return () -> kernel.launch(grid(), a, b, out, n);
    }

    private Runnable inJava(Parallel gpu) {
        return switch (problem) {
            case SAXPY -> () -> gpu.forEach(n, i -> elements(out)[i] = Workloads.saxpy(elements(a), elements(b), i));
            case BLUR ->
                () -> gpu.forEach(
                        n, n, (x, y) -> elements(out)[y * n + x] = Workloads.blur(elements(a), elements(b), n, x, y));
            case PRODUCT ->
                () -> gpu.forEach(
                        n,
                        n,
                        (x, y) -> elements(out)[y * n + x] = Workloads.product(elements(a), elements(b), n, x, y));
            case TILED -> inC(gpu.compile(Workloads.class));
            case BODIES -> {
                DeviceArray<Float4[]> bodies = a.as(Float4[].class);
                yield () -> gpu.forEach(n, i -> elements(out)[i] = Workloads.bodies(elements(bodies), n, i));
            }
            case MANDELBROT ->
                () -> gpu.forEach(n, n, (x, y) -> elements(out)[y * n + x] = Workloads.mandelbrot(n, x, y));
            case OPTIONS ->
                () -> gpu.forEach(n, i -> elements(out)[i] = Workloads.options(elements(a), elements(b), i));
        };
    }

    private Runnable onStreams(float[] results) {
        Float4[] bodies = problem == Problem.BODIES ? a.as(Float4[].class).download() : new Float4[0];
        IntConsumer element = switch (problem) {
            case SAXPY -> i -> results[i] = Workloads.saxpy(first, second, i);
            case BLUR -> i -> results[i] = Workloads.blur(first, second, n, i % n, i / n);
            case PRODUCT, TILED -> i -> results[i] = Workloads.product(first, second, n, i % n, i / n);
            case BODIES -> i -> results[i] = Workloads.bodies(bodies, n, i);
            case MANDELBROT -> i -> results[i] = Workloads.mandelbrot(n, i % n, i / n);
            case OPTIONS -> i -> results[i] = Workloads.options(first, second, i);
        };
        return () -> IntStream.range(0, results.length).parallel().forEach(element);
    }

    private Grid grid() {
        Grid grid = problem.isSquare ? Grid.covering(n, n) : Grid.covering(n);
        return problem == Problem.TILED ? grid.inGroupsOf(Workloads.TILE, Workloads.TILE) : grid;
    }

    /** Other rounding moves a few points of the Mandelbrot set a long way, so the sums are compared. */
    private void check(float[] expected, float[] actual) {
        double error = 0;
        double size = 0;
        for (int i = 0; i < expected.length; i += 7) {
            error += Math.abs(expected[i] - actual[i]);
            size += Math.abs(expected[i]);
        }
        if (!(error <= 0.01 * size)) {
            throw new IllegalStateException("A result of " + problem.title + " is not the JVM's.");
        }
    }

    private static float[] randomFloats(int length, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }
}
