package org.ferrule.internal.algorithm;

import java.util.List;
import java.util.function.UnaryOperator;
import org.ferrule.DeviceArray;
import org.ferrule.Program;
import org.ferrule.internal.interop.Sequence.Slice;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.layout.Layout;
import org.jspecify.annotations.Nullable;

/** The radix sort that {@code sort.cl} describes. */
public final class Sorts {
    /** Where the keys or the values come from, and where they are to be in the end. The two may be the same. */
    record Way(Slice from, Slice to) {
        static Way inPlace(Slice array) {
            return new Way(array, array);
        }
    }

    private static final int DIGITS = 256;
    private static final int DIGIT_BITS = 8;
    /** The counts of a run's earlier tiles have 16 bits. */
    private static final int MOST_KEYS_BEFORE_TILE = 65535;
    /** On a processor, a shorter run would spend its time on those counts. */
    private static final int SHORTEST_RUN = 8192;

    private final Job job;
    private final int keyBytes;
    private final @Nullable Layout values;
    private final Shape shape;
    private final Program program;

    /** {@code keys} adds the type {@code Key} to a text, and {@code kind} tells such types apart. */
    private Sorts(Job job, int keyBytes, Object kind, UnaryOperator<Text> keys, @Nullable Layout values) {
        this.job = job;
        this.keyBytes = keyBytes;
        this.values = values;
        // A value of more than 8 bytes does not pass through local memory.
        int valueBytes = values == null || values.size() > Long.BYTES ? 0 : values.size();
        Shape shape = (values == null ? job.tuning.sort() : job.tuning.sortWithValues())
                .forBytes(Math.max(keyBytes, valueBytes));
        this.shape = shape;
        List<?> key = List.of(
                "sort", keyBytes, kind, values == null ? 0 : values.size(), values == null ? 0 : values.alignment());
        this.program = job.program(key, () -> {
            Text text = keys.apply(new Text(shape)).add("no_input.h").counting("int64");
            return (values == null ? text : text.items(values))
                    .add("sort.cl", shape.group() == 1 ? "sort_alone.cl" : "sort_together.cl");
        });
    }

    static Sorts ofNumbers(Job job, Element key, @Nullable Layout values) {
        return new Sorts(job, key.size(), key, text -> text.keys(key), values);
    }

    static Sorts ofUnsigned(Job job, int keyBytes, Layout values) {
        return new Sorts(job, keyBytes, "unsigned", text -> text.keys(keyBytes, "UNSIGNED_KEYS"), values);
    }

    public static void sort(Job job, DeviceArray<?> keys) {
        Element key = job.operands.keys("keys", keys);
        if (keys.length() > 1) {
            ofNumbers(job, key, null).launch(keys.length(), Way.inPlace(job.updates(keys)), null);
            job.submit();
        }
    }

    public static void sort(Job job, DeviceArray<?> keys, DeviceArray<?> values) {
        Element key = job.operands.keys("keys", keys);
        Layout layout = job.operands.array("values", values);
        job.operands.sameLength("values", values, "keys has", keys.length());
        job.operands.apart("values", values, "keys", keys);
        if (keys.length() > 1) {
            ofNumbers(job, key, layout)
                    .launch(keys.length(), Way.inPlace(job.updates(keys)), Way.inPlace(job.updates(values)));
            job.submit();
        }
    }

    /** The passes go to a spare array and back. For bytes, the way back is a pass in which all digits are zero. */
    void launch(long count, Way keyWay, @Nullable Way valueWay) {
        boolean isAlone = shape.group() == 1;
        long tiles = Runs.divideUp(count, shape.tile());
        // A run's counts take 2 KiB, so the runs grow early.
        long tilesInRun =
                Math.max(1, Math.min(2 * tiles / job.tuning.fewestRuns(), MOST_KEYS_BEFORE_TILE / shape.tile() + 1));
        Runs runs = Runs.of(
                count,
                isAlone
                        ? Math.max(SHORTEST_RUN, Runs.divideUp(count, job.tuning.mostRuns()))
                        : tilesInRun * shape.tile());
        Slice spareKeys = new Slice(job.scratch(count * keyBytes));
        Slice spareValues = values == null ? null : new Slice(job.scratch(values.bytes(count)));
        DeviceArray<?> counts = job.scratch((runs.count() + 1L) * DIGITS * Long.BYTES);
        DeviceArray<?> tileCounts = isAlone ? counts : job.scratch(tiles * DIGITS * Short.BYTES);
        for (int pass = 0; pass < Math.max(2, keyBytes); pass++) {
            List<Slice> keys = ends(keyWay, spareKeys, pass);
            List<?> common = List.of(count, runs.length(), pass * DIGIT_BITS, keys.get(0), counts, tileCounts);
            job.launch(program, "count_digits", shape.grid(runs.count()), common);
            job.launch(program, "sum_counts", shape.grid(DIGITS), runs.count(), counts);
            job.launch(
                    program,
                    "move_keys",
                    shape.grid(isAlone ? runs.count() : tiles),
                    common,
                    runs.count(),
                    keys.get(1),
                    valueWay == null || spareValues == null ? List.of() : ends(valueWay, spareValues, pass));
        }
    }

    /** Returns the source and the target of a pass. */
    private static List<Slice> ends(Way way, Slice spare, int pass) {
        return pass % 2 == 1 ? List.of(spare, way.to) : List.of(pass == 0 ? way.from : way.to, spare);
    }
}
