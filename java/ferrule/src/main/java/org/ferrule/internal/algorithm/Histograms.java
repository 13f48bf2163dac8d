package org.ferrule.internal.algorithm;

import java.util.Objects;
import org.ferrule.DeviceArray;
import org.ferrule.internal.kernel.Lambdas;

/** Counts the indices that a lambda puts into each bin. */
public final class Histograms {
    private Histograms() {}

    public static DeviceArray<int[]> histogram(Job job, long n, long bins, Object binOf) {
        int count = job.operands.count("n", n);
        int binCount = job.operands.count("bins", bins);
        Shape shape = job.tuning.usual();
        Lambdas lambdas = job.compile(
                Lambdas.Use.HISTOGRAM,
                () -> new Text(shape).add("lambda_input.h", "clear.cl", "histogram.cl"),
                Objects.requireNonNull(binOf, "bin"));
        DeviceArray<int[]> counts = job.output(int[].class, binCount);
        job.clear(lambdas.program(), shape, counts);
        if (count > 0) {
            Runs runs = job.tuning.fewRuns(count, shape);
            job.launch(
                    lambdas.program(),
                    "count_bins",
                    shape.grid(runs.count()),
                    job.input(lambdas, count),
                    runs.length(),
                    counts,
                    binCount);
        }
        job.submit();
        return counts;
    }
}
