package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ferrule.Device;

/** Runs programs that each print one time in microseconds, in JVMs of their own and with caches of their own. */
final class NewJvms implements AutoCloseable {
    private final Device device;
    private final Path caches;
    private int runs;

    NewJvms(Device device) throws IOException {
        this.device = device;
        this.caches = Files.createTempDirectory("ferrule-");
    }

    /** Returns the milliseconds with every cache empty. */
    double cold(Class<?> main, String... arguments) {
        return run(caches.resolve("new" + runs++), main, arguments);
    }

    /** Returns the milliseconds with the caches that the earlier calls of this method have left. */
    double cached(Class<?> main, String... arguments) {
        return run(caches.resolve("kept"), main, arguments);
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> all = Files.walk(caches)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private double run(Path cache, Class<?> main, String... arguments) {
        ProcessBuilder jvm = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dferrule.device=" + device.info().id(),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
        jvm.command().addAll(List.of(arguments));
        // The drivers have caches of their own, which a cold start has not filled either.
        Map<String, String> environment = jvm.environment();
        for (String name : List.of("FERRULE_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR")) {
            environment.put(name, cache.resolve(name).toString());
        }
        try {
            Process process = jvm.redirectError(ProcessBuilder.Redirect.INHERIT).start();
            return Double.parseDouble(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    / 1000;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
