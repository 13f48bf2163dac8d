package org.ferrule.benchmarks;

import java.io.PrintWriter;
import java.util.Locale;

/** Prints each row of a Markdown table as soon as it is measured, and writes it to a data file. */
final class Table {
    private final PrintWriter data;

    Table(PrintWriter data) {
        this.data = data;
        data.println(Row.HEADER);
        print("Device", "Work", "Unit", "Ferrule", "Limit", "Plain way", "To limit", "To plain", "Peers");
        print("---", "---", "---", "--:", "--:", "--:", "--:", "--:", "---");
    }

    void add(Row row) {
        data.println(row.toLine());
        data.flush();
        print(
                row.device(),
                row.work(),
                row.unit(),
                Row.spell(row.own()),
                Row.spell(row.limit()),
                Row.spell(row.plain()),
                toLimit(row),
                as("%.2f x", row.isRate() ? row.own() / row.plain() : row.plain() / row.own()),
                row.peersAsText());
    }

    /** A rate is a share of its limit, and a time a multiple of it. For a single call, the difference says more. */
    private static String toLimit(Row row) {
        if (!Double.isNaN(row.garbage())) {
            return as("%+.0f ns", row.own() - row.limit()) + as(", %.0f B", row.garbage());
        }
        double ratio = row.own() / row.limit();
        return row.isRate() ? as("%.0f %%", 100 * ratio) : as("%.2f x", ratio);
    }

    private static String as(String format, double figure) {
        return Double.isNaN(figure) ? "" : String.format(Locale.ROOT, format, figure);
    }

    private static void print(Object... cells) {
        System.out.printf("| %-8s | %-28s | %-4s | %7s | %7s | %9s | %14s | %8s | %s |%n", cells);
    }
}
