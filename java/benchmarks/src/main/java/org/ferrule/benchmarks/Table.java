package org.ferrule.benchmarks;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.ferrule.Device;

/** Prints the figures as one Markdown table, a row as soon as it is measured. */
final class Table {
    Table() {
        row("Device", "Work", "Ferrule", "Limit", "Plain way", "To limit", "To plain", "Peers");
        row("---", "---", "--:", "--:", "--:", "--:", "--:", "---");
    }

    /** The ratio is of times, so 1.00 is the limit and more is slower. */
    void time(Device device, String work, double micros, double limit) {
        row(device, work, as("%.0f us", micros), as("%.0f us", limit), "", as("%.2f x", micros / limit), "", "");
    }

    /** The ratio is of times, so more is faster. */
    void saving(Device device, String work, String format, double time, double plain) {
        row(device, work, as(format, time), "", as(format, plain), "", as("%.1f x", plain / time), "");
    }

    /** The limit's column has the figure for a tenth as many. */
    void growth(Device device, String work, String format, double many, double few) {
        row(device, work, as(format, many), as(format, few), "", as("%.1f x", many / few), "", "");
    }

    /** For a call so short that the difference says more than a ratio. */
    void overhead(Device device, String work, double nanos, double limit, double bytes, Map<String, Double> peers) {
        String format = limit < 100 ? "%.1f" : "%.0f";
        String added = as("%+.0f ns", nanos - limit) + as(", %.0f B", bytes);
        row(device, work, as(format + " ns", nanos), as(format + " ns", limit), "", added, "", list(format, peers));
    }

    /** The ratio is of times, so 1.00 is the limit and more is slower. */
    void multiple(Device device, String work, double nanos, double limit, Map<String, Double> peers) {
        String ratio = as("%.2f x", nanos / limit);
        row(device, work, as("%.0f ns", nanos), as("%.0f ns", limit), "", ratio, "", list("%.0f", peers));
    }

    /** The ratios are of bandwidths, so more is faster. */
    void rate(Device device, String work, double rate, double limit, double plain, Map<String, Double> peers) {
        String format = limit < 10 ? "%.2f" : "%.1f";
        String unit = format + " GB/s";
        row(
                device,
                work,
                as(unit, rate),
                as(unit, limit),
                as(unit, plain),
                as("%.0f %%", 100 * rate / limit),
                as("%.2f x", rate / plain),
                list(format, peers));
    }

    /** The figures are operations a second, so more is faster. */
    void throughput(Device device, String work, double rate, double limit) {
        row(
                device,
                work,
                as("%.0f k/s", rate / 1e3),
                as("%.0f k/s", limit / 1e3),
                "",
                as("%.0f %%", 100 * rate / limit),
                "",
                "");
    }

    private static String list(String format, Map<String, Double> peers) {
        return peers.entrySet().stream()
                .map(peer -> peer.getKey() + " " + as(format, peer.getValue()))
                .collect(Collectors.joining(", "));
    }

    private static String as(String format, double figure) {
        return String.format(Locale.ROOT, format, figure);
    }

    private static void row(Object... cells) {
        cells[0] = cells[0] instanceof Device device ? device.info().id() : cells[0];
        System.out.printf("| %-8s | %-27s | %9s | %9s | %9s | %13s | %8s | %s |%n", cells);
    }
}
