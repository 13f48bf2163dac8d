package org.ferrule.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code plot FILE.tsv}: draws the manual's plots from a data file of the benchmarks, and puts them beside it. */
public final class Plot {
    private Plot() {}

    public static void main(String[] args) throws IOException {
        Path data = Path.of(args[0]);
        List<Row> rows =
                Files.readAllLines(data).stream().skip(1).map(Row::parse).toList();
        Files.writeString(
                data.resolveSibling("bandwidth.svg"), BandwidthPlot.draw(rows).toString());
        Files.writeString(
                data.resolveSibling("small-work.svg"), SmallWorkPlot.draw(rows).toString());
    }
}
