package org.ferrule;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Where a device's time went during {@link Device#profile}. It is immutable, and outlasts its device.
 *
 * <pre>{@code
 * Profile profile = device.profile(() -> simulate(device));
 * System.out.println(profile);
 * profile.writeTrace(Path.of("trace.json"));
 * }</pre>
 */
public final class Profile {
    /**
     * All work of one name.
     *
     * @param name that of a kernel, an algorithm or a library's method, or a word such as {@code upload} for a copy
     * @param count how often it ran
     * @param time how long the device took for it in all
     */
    public record Row(String name, long count, Duration time) {}

    private final List<Row> rows;
    private final Trace trace;

    Profile(List<Row> rows, Trace trace) {
        this.rows =
                rows.stream().sorted(Comparator.comparing(Row::time).reversed()).toList();
        this.trace = trace;
    }

    /** Returns a row for each name, the longest time first. */
    public List<Row> rows() {
        return rows;
    }

    /**
     * Writes a timeline in Chrome's trace format, which Perfetto and {@code chrome://tracing} show. It has the first million
     * pieces of work on their queues, and the {@linkplain Device#range ranges}.
     */
    public void writeTrace(Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(Objects.requireNonNull(file, "file"))) {
            trace.write(out);
        }
    }

    /** Returns the rows as a table. */
    @Override
    public String toString() {
        double all =
                Math.max(1, rows.stream().mapToLong(row -> row.time.toNanos()).sum());
        StringBuilder table = new StringBuilder(" Total ms  Share     Count    Each us  Work");
        for (Row row : rows) {
            double nanos = (double) row.time.toNanos();
            table.append(String.format(
                    Locale.ROOT,
                    "%n%9.3f %5.1f%% %9d %10.1f  %s",
                    nanos / 1e6,
                    100 * nanos / all,
                    row.count,
                    nanos / 1e3 / (double) row.count,
                    row.name));
        }
        return table.toString();
    }
}
