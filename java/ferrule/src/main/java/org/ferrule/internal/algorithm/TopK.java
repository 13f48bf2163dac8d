package org.ferrule.internal.algorithm;

import java.util.List;
import org.ferrule.DeviceArray;
import org.ferrule.Program;
import org.ferrule.internal.interop.Sequence.Slice;
import org.ferrule.internal.jni.Element;

/** Finds the k-th greatest element with {@code threshold.cl}, selects the indices that reach it, and sorts only those. */
public final class TopK {
    /** The size of a {@code Threshold}. */
    private static final int THRESHOLD_BYTES = 16 + 256 * Integer.BYTES;

    private TopK() {}

    public static DeviceArray<int[]> topK(Job job, DeviceArray<?> x, long k) {
        Element key = job.operands.keys("x", x);
        int count = job.operands.count("the length of x", x.length());
        int wanted = job.operands.count("k", k);
        if (wanted > count) {
            throw job.operands.refusal("k is " + k + ", but x has only " + count + " elements.");
        }
        DeviceArray<int[]> indices = job.output(int[].class, wanted);
        if (wanted > 0) {
            launch(job, job.reads(x), key, count, indices);
        }
        job.submit();
        return indices;
    }

    private static void launch(Job job, Slice keys, Element key, int count, DeviceArray<int[]> indices) {
        int k = (int) indices.length();
        Shape shape = job.tuning.usual();
        Program program = job.program(
                List.of("threshold", key),
                () -> new Text(shape)
                        .keys(key)
                        .type("Element", "int")
                        .add("threshold.cl")
                        .counting("int")
                        .add("tiles.h", "mark.cl", "clear.cl"));
        Runs runs = job.tuning.runs(count, shape);
        DeviceArray<?> threshold = job.scratch(THRESHOLD_BYTES);
        job.clear(program, shape, threshold);
        for (int shift = Byte.SIZE * (key.size() - 1); shift >= 0; shift -= Byte.SIZE) {
            job.launch(
                    program,
                    "count_candidates",
                    shape.grid(runs.count()),
                    count,
                    runs.length(),
                    keys,
                    threshold,
                    shift);
            job.launch(program, "choose_digit", shape.grid(1), threshold, shift, k);
        }
        DeviceArray<?> above = job.scratch(indices.byteSize());
        DeviceArray<?> equal = job.scratch(indices.byteSize());
        Selections.Marks.of(job, program, List.of(count, keys, threshold, 0), count)
                .writeIndices(job, k, above);
        Selections.Marks.of(job, program, List.of(count, keys, threshold, 1), count)
                .writeIndices(job, k, equal);

        DeviceArray<?> order = job.scratch(key.bytes(k));
        Runs winners = job.tuning.runs(k, shape);
        job.launch(
                program,
                "join_winners",
                shape.grid(winners.count()),
                List.of(k, winners.length(), keys, threshold, above, equal, order, indices));
        Sorts.ofUnsigned(job, key.size(), job.operands.array("indices", indices))
                .launch(k, Sorts.Way.inPlace(new Slice(order)), Sorts.Way.inPlace(new Slice(indices)));
    }
}
