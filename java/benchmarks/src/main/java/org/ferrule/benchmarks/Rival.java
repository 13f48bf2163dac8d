package org.ferrule.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Another library's algorithms, in a process of its own on the first CUDA device. It reads lines with a number of elements, a number
 * of repeats and the name of some work. For each it prints the median in microseconds, or NaN if it has no such work.
 */
final class Rival implements AutoCloseable {
    static final Rival NONE = new Rival(null, List.of());

    private final @Nullable Process process;
    private final List<Path> files;

    private Rival(@Nullable Process process, List<Path> files) {
        this.process = process;
        this.files = files;
    }

    /** Builds CUB's side with this machine's nvcc. */
    static Rival cub() {
        Path source = copyOf("cub.cu");
        Path program = source.resolveSibling(source.getFileName() + ".exe");
        Process nvcc = start("nvcc", "-O3", "-arch=native", "-o", program.toString(), source.toString());
        boolean isBuilt = nvcc != null && nvcc.onExit().join().exitValue() == 0;
        return new Rival(isBuilt ? start(program.toString()) : null, List.of(source, program));
    }

    static Rival cupy() {
        Path script = copyOf("with_cupy.py");
        return new Rival(start("python3", script.toString()), List.of(script));
    }

    /** Returns NaN if the rival has no such work, or has not started. It has then said why on the standard error stream. */
    double micros(String work, int count, int repeats) {
        if (process == null || !process.isAlive()) {
            return Double.NaN;
        }
        try {
            Writer requests = process.outputWriter(StandardCharsets.UTF_8);
            BufferedReader answers = process.inputReader(StandardCharsets.UTF_8);
            requests.append(count + " " + repeats + " " + work + "\n").flush();
            return Double.parseDouble(Objects.requireNonNullElse(answers.readLine(), "NaN"));
        } catch (IOException e) {
            System.err.println("A rival has ended: " + e.getMessage());
            return Double.NaN;
        }
    }

    @Override
    public void close() throws IOException {
        if (process != null) {
            process.destroy();
            process.onExit().join();
        }
        for (Path file : files) {
            Files.deleteIfExists(file);
        }
    }

    private static @Nullable Process start(String... command) {
        try {
            return new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            System.err.println("A rival is left out: " + e.getMessage());
            return null;
        }
    }

    private static Path copyOf(String resource) {
        try (InputStream in = Objects.requireNonNull(Rival.class.getResourceAsStream(resource), resource)) {
            return Files.write(Files.createTempFile("ferrule-", resource), in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
