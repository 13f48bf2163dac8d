package org.ferrule.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** {@code plot TABLE.md OUT.svg}: draws bandwidth against size from the rows of copies in a table. */
public final class Plot {
    private static final int WIDTH = 340;
    private static final int HEIGHT = 190;
    private static final int MARGIN = 50;
    private static final int FASTEST = 60;
    private static final List<String> DIRECTIONS = List.of("upload", "download");
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

    private record Series(String name, String colour, ToDoubleFunction<String[]> rate) {}

    private static final List<Series> SERIES = List.of(
            new Series("Pinned limit", "#888888", row -> number(row[3])),
            new Series("Plain way", "#e69f00", row -> number(row[4])),
            new Series(
                    "Best peer",
                    "#009e73",
                    row -> Arrays.stream(row[7].split(",", -1))
                            .mapToDouble(Plot::number)
                            .max()
                            .orElseThrow()),
            new Series("Ferrule", "#0072b2", row -> number(row[2])));

    private final StringBuilder svg = new StringBuilder();

    private Plot() {}

    public static void main(String[] args) throws IOException {
        List<String[]> rows = Files.readAllLines(Path.of(args[0])).stream()
                .filter(line -> line.matches("\\| \\w+:\\d+ +\\| (up|down)load \\d+ .iB .*"))
                .map(line -> Arrays.stream(line.substring(1).split("\\|", -1))
                        .map(String::strip)
                        .toArray(String[]::new))
                .toList();
        Files.writeString(Path.of(args[1]), new Plot().draw(rows));
    }

    private String draw(List<String[]> rows) {
        List<String> devices = rows.stream().map(row -> row[0]).distinct().toList();
        int bottom = devices.size() * (HEIGHT + MARGIN) + MARGIN;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                2 * (WIDTH + MARGIN) + 20, bottom);
        add("<rect width='100%%' height='100%%' fill='white'/>");
        for (String device : devices) {
            for (String direction : DIRECTIONS) {
                add(
                        "<g transform='translate(%d %d)'>",
                        MARGIN + DIRECTIONS.indexOf(direction) * (WIDTH + MARGIN),
                        30 + devices.indexOf(device) * (HEIGHT + MARGIN));
                add("<text y='-10' font-weight='bold'>%s, %s of a float[], in GB/s</text>", device, direction);
                panel(rows.stream()
                        .filter(row -> row[0].equals(device) && row[1].startsWith(direction))
                        .toList());
                add("</g>");
            }
        }
        for (Series series : SERIES) {
            add(
                    "<text x='%d' y='%d' fill='%s' font-weight='bold'>%s</text>",
                    MARGIN + 120 * SERIES.indexOf(series), bottom - 15, series.colour, series.name);
        }
        return svg + "</svg>\n";
    }

    private void panel(List<String[]> rows) {
        for (int rate = 0; rate <= FASTEST; rate += 10) {
            add(
                    "<path d='M0 %1$.0fh%2$d' stroke='#ddd'/><text x='-6' y='%1$.0f' dy='4' text-anchor='end'>%3$d</text>",
                    y(rate), WIDTH, rate);
        }
        for (int bits = 12; bits <= 32; bits += 4) {
            add(
                    "<text x='%.0f' y='%d' text-anchor='middle'>%d %s</text>",
                    x(bits), HEIGHT + 16, 1 << (bits % 10), UNITS.get(bits / 10));
        }
        for (Series series : SERIES) {
            String points = rows.stream()
                    .filter(row -> series.rate.applyAsDouble(row) > 0)
                    .map(row ->
                            String.format(Locale.ROOT, "%.0f,%.1f", x(bits(row[1])), y(series.rate.applyAsDouble(row))))
                    .collect(Collectors.joining(" "));
            add("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", points, series.colour);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static int bits(String work) {
        return Integer.numberOfTrailingZeros((int) number(work))
                + 10 * UNITS.indexOf(work.substring(work.length() - 3));
    }

    private static double x(int bits) {
        return (bits - 12) * WIDTH / 20.0;
    }

    private static double y(double rate) {
        return HEIGHT * (1 - rate / FASTEST);
    }

    /** Returns 0 for a cell without one. */
    private static double number(String cell) {
        return Double.parseDouble("0" + cell.replaceAll("[^\\d.]", ""));
    }
}
