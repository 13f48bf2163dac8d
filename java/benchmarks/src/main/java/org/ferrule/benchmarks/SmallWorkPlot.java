package org.ferrule.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Draws the time of a launch and of small round trips as bars, with one column for each device. */
final class SmallWorkPlot {
    private static final List<String> WORK = List.of("launch", "launch, then read one float", "request");
    private static final int COLUMN = 390;
    private static final int LABELS = 70;
    private static final int LONGEST_BAR = 250;
    private static final int BAR = 16;
    private static final int TITLE = 36;

    private SmallWorkPlot() {}

    static Svg draw(List<Row> all) {
        List<Row> rows = all.stream().filter(row -> WORK.contains(row.work())).toList();
        List<String> devices = rows.stream().map(Row::device).distinct().toList();
        int height = TITLE
                + BAR * rows.stream().mapToInt(row -> micros(row).size()).max().orElse(0);
        double slowest =
                rows.stream().flatMap(row -> micros(row).values().stream()).reduce(0.0, Math::max);
        Svg svg = new Svg(COLUMN * devices.size() + 20, height * WORK.size() + 10);
        for (Row row : rows) {
            svg.add(
                    "<g transform='translate(%d %d)'>",
                    10 + COLUMN * devices.indexOf(row.device()), height * WORK.indexOf(row.work()));
            svg.add("<text y='24' font-weight='bold'>%s, %s, in us</text>", Svg.backendOf(row.device()), row.work());
            int y = TITLE - 4;
            for (Map.Entry<String, Double> bar : micros(row).entrySet()) {
                double length = LONGEST_BAR * bar.getValue() / slowest;
                svg.add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LABELS - 6, y + 11, bar.getKey());
                svg.add(
                        "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
                        LABELS, y, length, BAR - 3, colourOf(bar.getKey()));
                svg.add("<text x='%.1f' y='%d'>%.1f</text>", LABELS + length + 5, y + 11, bar.getValue());
                y += BAR;
            }
            svg.add("</g>");
        }
        return svg;
    }

    private static Map<String, Double> micros(Row row) {
        Map<String, Double> times = new LinkedHashMap<>();
        times.put("C", row.limit());
        times.put("Ferrule", row.own());
        times.putAll(row.peers());
        times.replaceAll((name, time) -> row.unit().equals("ns") ? time / 1e3 : time);
        return times;
    }

    private static String colourOf(String name) {
        return switch (name) {
            case "C" -> Svg.LIMIT;
            case "Ferrule" -> Svg.FERRULE;
            default -> Svg.PEER;
        };
    }
}
