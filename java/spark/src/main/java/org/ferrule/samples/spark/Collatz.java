package org.ferrule.samples.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;

/** Finds the number below a limit whose Collatz sequence takes the most steps to reach 1. */
public final class Collatz {
    /** Large enough that a launch costs little beside its work, and small enough for any device. */
    static final int BATCH = 1 << 16;

    /** Static, so that each executor has its own and Spark never serialises it. */
    static final Programs PROGRAMS = new Programs(Source.resource(Collatz.class, "collatz"));

    /** A sequence's first number, and its steps. */
    public record Run(long start, int steps) implements Serializable {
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

    /** Takes each partition a batch at a time, so that it need not fit in memory. */
    static JavaRDD<Run> runs(JavaRDD<Long> starts) {
        return starts.mapPartitions(partition -> Stream.generate(() -> nextBatch(partition))
                .takeWhile(batch -> batch.length > 0)
                .flatMap(Collatz::runBatch)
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

    private static Stream<Run> runBatch(long[] batch) {
        Program program = PROGRAMS.ofThisTask();
        Device device = program.device();
        try (DeviceArray<long[]> starts = device.upload(batch);
                DeviceArray<int[]> steps = device.allocateUninitialized(int[].class, batch.length)) {
            program.kernel("count_steps").launch(Grid.covering(batch.length), starts, steps, batch.length);
            int[] counts = steps.download();
            return IntStream.range(0, batch.length).mapToObj(i -> new Run(batch[i], counts[i]));
        }
    }
}
