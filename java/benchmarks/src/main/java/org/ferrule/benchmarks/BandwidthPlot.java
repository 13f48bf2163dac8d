package org.ferrule.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws bandwidth against size, with one panel for each device and direction. */
final class BandwidthPlot {
    private static final int WIDTH = 340;
    private static final int HEIGHT = 190;
    private static final int MARGIN = 50;
    private static final int FASTEST = 60;
    private static final List<String> DIRECTIONS = List.of("upload", "download");
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

    private record Series(String name, String colour, ToDoubleFunction<Row> rate) {}

    private static final List<Series> SERIES = List.of(
            new Series("C, pinned memory", Svg.LIMIT, Row::limit),
            new Series("Direct driver copy", Svg.PLAIN, Row::plain),
            new Series("Best other binding", Svg.PEER, Row::bestPeer),
            new Series("Ferrule", Svg.FERRULE, Row::own));

    private BandwidthPlot() {}

    static Svg draw(List<Row> all) {
        List<Row> rows = all.stream()
                .filter(row -> row.work().matches("(up|down)load \\d+ .iB"))
                .toList();
        List<String> devices = rows.stream().map(Row::device).distinct().toList();
        int bottom = devices.size() * (HEIGHT + MARGIN) + MARGIN;
        Svg svg = new Svg(2 * (WIDTH + MARGIN) + 20, bottom);
        for (String device : devices) {
            for (String direction : DIRECTIONS) {
                svg.add(
                        "<g transform='translate(%d %d)'>",
                        MARGIN + DIRECTIONS.indexOf(direction) * (WIDTH + MARGIN),
                        30 + devices.indexOf(device) * (HEIGHT + MARGIN));
                svg.add(
                        "<text y='-10' font-weight='bold'>%s, %s of a float[], in GB/s</text>",
                        Svg.backendOf(device), direction);
                panel(
                        svg,
                        rows.stream()
                                .filter(row -> row.device().equals(device)
                                        && row.work().startsWith(direction))
                                .toList());
                svg.add("</g>");
            }
        }
        for (Series series : SERIES) {
            svg.add(
                    "<text x='%d' y='%d' fill='%s' font-weight='bold'>%s</text>",
                    MARGIN + 170 * SERIES.indexOf(series), bottom - 15, series.colour, series.name);
        }
        return svg;
    }

    private static void panel(Svg svg, List<Row> rows) {
        for (int rate = 0; rate <= FASTEST; rate += 10) {
            svg.add(
                    "<path d='M0 %1$.0fh%2$d' stroke='#ddd'/><text x='-6' y='%1$.0f' dy='4' text-anchor='end'>%3$d</text>",
                    y(rate), WIDTH, rate);
        }
        for (int bits = 12; bits <= 32; bits += 4) {
            svg.add(
                    "<text x='%.0f' y='%d' text-anchor='middle'>%d %s</text>",
                    x(bits), HEIGHT + 16, 1 << (bits % 10), UNITS.get(bits / 10));
        }
        for (Series series : SERIES) {
            String points = rows.stream()
                    .filter(row -> series.rate.applyAsDouble(row) > 0)
                    .map(row -> String.format(
                            Locale.ROOT, "%.0f,%.1f", x(bits(row.work())), y(series.rate.applyAsDouble(row))))
                    .collect(Collectors.joining(" "));
            svg.add("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", points, series.colour);
        }
    }

    /** Returns the binary logarithm of the size in a name such as "upload 4 KiB". */
    private static int bits(String work) {
        List<String> words = List.of(work.split(" ", -1));
        return Integer.numberOfTrailingZeros(Integer.parseInt(words.get(1))) + 10 * UNITS.indexOf(words.get(2));
    }

    private static double x(int bits) {
        return (bits - 12) * WIDTH / 20.0;
    }

    private static double y(double rate) {
        return HEIGHT * (1 - rate / FASTEST);
    }
}
