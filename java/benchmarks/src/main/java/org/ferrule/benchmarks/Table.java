package org.ferrule.benchmarks;

import java.util.Locale;
import org.ferrule.Device;

/** Prints the figures as one Markdown table, a row as soon as it is measured. */
final class Table {
    Table() {
        row("Device", "Work", "Ferrule", "Limit", "Plain way", "To limit", "To plain");
        row("---", "---", "--:", "--:", "--:", "--:", "--:");
    }

    /** The ratio is of times, so 1.00 is the limit and more is slower. */
    void time(Device device, String work, double micros, double limit) {
        row(
                device.info().id(),
                work,
                as("%.2f us", micros),
                as("%.2f us", limit),
                "",
                as("%.2f x", micros / limit),
                "");
    }

    /** The ratio is of times, so more is faster. */
    void saving(Device device, String work, double millis, double plain) {
        row(
                device.info().id(),
                work,
                as("%.0f ms", millis),
                "",
                as("%.0f ms", plain),
                "",
                as("%.2f x", plain / millis));
    }

    /** The limit's column has the figure for a tenth as many. */
    void growth(Device device, String work, String format, double many, double few) {
        row(device.info().id(), work, as(format, many), as(format, few), "", as("%.1f x", many / few), "");
    }

    /** For a call so short that the difference says more than a ratio. */
    void overhead(Device device, String work, double nanos, double limit, double bytes) {
        String added = as("%+.0f ns", nanos - limit) + as(", %.0f B", bytes);
        row(device.info().id(), work, as("%.1f ns", nanos), as("%.1f ns", limit), "", added, "");
    }

    /** The ratios are of bandwidths, so more is faster. */
    void rate(Device device, String work, double rate, double limit, double plain) {
        String unit = limit < 10 ? "%.2f GB/s" : "%.1f GB/s";
        row(
                device.info().id(),
                work,
                as(unit, rate),
                as(unit, limit),
                as(unit, plain),
                as("%.0f %%", 100 * rate / limit),
                as("%.2f x", rate / plain));
    }

    private static String as(String format, double figure) {
        return String.format(Locale.ROOT, format, figure);
    }

    private static void row(Object... cells) {
        System.out.printf("| %-8s | %-24s | %10s | %10s | %10s | %11s | %8s |%n", cells);
    }
}
