package org.ferrule.samples.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.ferrule.parallel.Parallel;

/** Finds the number below a limit whose Collatz sequence takes the most steps to reach 1. */
public final class Collatz {
    /** Large enough that a launch costs little beside its work, and small enough for any device. */
    static final int BATCH = 1 << 16;

    /** A sequence's first number, and its steps. */
    public record Run(long start, int steps) implements Serializable {
        static final Run NONE = new Run(Long.MAX_VALUE, -1);

        static Run from(long start) {
            int steps = 0;
            for (long x = start; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
                steps++;
            }
            return new Run(start, steps);
        }

        Run longer(Run other) {
            return other.steps > steps || (other.steps == steps && other.start < start) ? other : this;
        }
    }

    private Collatz() {}

    public static void main(String[] args) {
        long limit = args.length == 0 ? 10_000_000 : Long.parseLong(args[0]);
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Collatz"))) {
            Run longest =
                    runs(numbers(spark, limit, 4 * spark.defaultParallelism())).reduce(Run::longer);
            System.out.println(longest.start() + " takes " + longest.steps() + " steps.");
        }
    }

    static JavaRDD<Long> numbers(JavaSparkContext spark, long limit, int partitions) {
        return spark.sc().range(1, limit, 1, partitions).toJavaRDD().map(Long.class::cast);
    }

    /** Takes each partition a batch at a time, so that it need not fit in memory, and returns the longest run of each batch. */
    static JavaRDD<Run> runs(JavaRDD<Long> starts) {
        return starts.mapPartitions(partition -> Stream.generate(() -> nextBatch(partition))
                .takeWhile(batch -> batch.length > 0)
                .map(Collatz::longestOf)
                .iterator());
    }

    private static long[] nextBatch(Iterator<Long> partition) {
        long[] batch = new long[BATCH];
        int count = 0;
        while (count < BATCH && partition.hasNext()) {
            batch[count++] = partition.next();
        }
        return Arrays.copyOf(batch, count);
    }

    private static Run longestOf(long[] batch) {
        return Parallel.on(Devices.ofThisTask()).reduce(batch.length, Run.NONE, i -> Run.from(batch[i]), Run::longer);
    }
}
