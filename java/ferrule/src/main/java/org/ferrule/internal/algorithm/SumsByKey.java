package org.ferrule.internal.algorithm;

import java.util.List;
import java.util.function.BiFunction;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Program;
import org.ferrule.internal.interop.Sequence.Slice;
import org.ferrule.internal.jni.Element;

/** Sorts copies of the keys and the values, counts the distinct keys, and then scans the values within each stretch of equal keys. */
public final class SumsByKey {
    /** The size of an {@code Element} and of a {@code Value} of {@code segments.h}, at most. */
    private static final int BYTES = 16;

    private SumsByKey() {}

    /** {@code pair} makes the result of the distinct keys and their sums. */
    public static <K, V, R> R sumByKey(
            Job job, DeviceArray<K> keys, DeviceArray<V> values, BiFunction<DeviceArray<K>, DeviceArray<V>, R> pair) {
        Element key = job.operands.keys("keys", keys);
        Element value = job.operands.summands("values", values);
        job.operands.sameLength("values", values, "keys has", keys.length());
        long count = keys.length();
        if (count == 0) {
            return pair.apply(job.device.allocate(keys.type(), 0), job.device.allocate(values.type(), 0));
        }
        DeviceArray<?> sortedKeys = job.scratch(keys.byteSize());
        DeviceArray<?> sortedValues = job.scratch(values.byteSize());
        Sorts.ofNumbers(job, key, job.operands.array("values", values))
                .launch(
                        count,
                        new Sorts.Way(job.reads(keys), new Slice(sortedKeys)),
                        new Sorts.Way(job.reads(values), new Slice(sortedValues)));

        DeviceInfo device = job.device.info();
        Shape shape = job.tuning.usual().forBytes(BYTES);
        Program program = job.program(
                List.of("sum by key", key, value),
                () -> new Text(shape)
                        .keys(key)
                        .type("Number", Numbers.typeOf(value, device))
                        .define("SUM", Numbers.sumTypeOf(value, device))
                        .add("segments.h", "collectives.h", "tiles.h", "reduce.cl", "result.cl", "sum_by_key.cl"));
        Runs runs = job.tuning.runs(count, shape);
        List<?> input = List.of(count, sortedKeys, sortedValues);
        DeviceArray<?> totals = job.totals(BYTES);
        job.launch(program, "reduce_runs", shape.grid(runs.count()), input, runs.length(), totals);
        long distinct = job.result(program, shape, input, totals, runs, BYTES).getLong(0);

        DeviceArray<K> distinctKeys = job.output(keys.type(), distinct);
        DeviceArray<V> sums = job.output(values.type(), distinct);
        job.launch(program, "write_sums", shape.grid(runs.count()), input, runs.length(), totals, distinctKeys, sums);
        job.submit();
        return pair.apply(distinctKeys, sums);
    }
}
