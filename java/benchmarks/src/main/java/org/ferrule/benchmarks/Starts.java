package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.ferrule.Device;
import org.ferrule.samples.NBody;

/** The time in a new JVM from an open device to the result of the n-body sample's first step, cold and cached. */
final class Starts {
    private static final int ROUNDS = 3;

    private Starts() {}

    /** Prints the microseconds that it took. */
    public static void main(String[] args) {
        try (Device device = Device.best()) {
            long start = System.nanoTime();
            NBody.simulate(device, NBody.cloud(100), 1);
            System.out.println((System.nanoTime() - start) / 1000);
        }
    }

    static void measure(Device device, Table table) {
        try {
            Path caches = Files.createTempDirectory("ferrule-");
            AtomicInteger runs = new AtomicInteger();
            double[] micros = Rounds.medians(
                    ROUNDS,
                    List.of(
                            () -> run(device, caches.resolve("kept")),
                            () -> run(device, caches.resolve("new" + runs.getAndIncrement()))));
            table.add(Row.of(device, "first kernel, cached", "ms", micros[0] / 1000)
                    .plain(micros[1] / 1000));
            try (Stream<Path> all = Files.walk(caches)) {
                for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double run(Device device, Path cache) {
        ProcessBuilder jvm = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dferrule.device=" + device.info().id(),
                "-cp",
                System.getProperty("java.class.path"),
                Starts.class.getName());
        // The drivers have caches of their own, which a cold start has not filled either.
        Map<String, String> environment = jvm.environment();
        for (String name : List.of("FERRULE_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR")) {
            environment.put(name, cache.resolve(name).toString());
        }
        try {
            Process process = jvm.redirectError(ProcessBuilder.Redirect.INHERIT).start();
            return Double.parseDouble(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
