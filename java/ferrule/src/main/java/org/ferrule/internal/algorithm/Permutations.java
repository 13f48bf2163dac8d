package org.ferrule.internal.algorithm;

import java.util.List;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.internal.interop.Sequence.Slice;
import org.ferrule.internal.layout.Layout;

/** Moves elements by their indices. */
public final class Permutations {
    private Permutations() {}

    public static <A> DeviceArray<A> gather(Job job, DeviceArray<A> x, DeviceArray<int[]> indices) {
        Layout layout = job.operands.array("x", x);
        checkIndices(job, indices);
        DeviceArray<A> gathered = job.output(x.type(), indices.length());
        if (indices.length() > 0) {
            List<?> arguments = arguments(job, indices, x.length(), job.reads(x), new Slice(gathered));
            job.launch(program(job, layout), "gather_items", grid(job, indices), arguments);
        }
        job.submit();
        return gathered;
    }

    public static void scatter(Job job, DeviceArray<?> x, DeviceArray<int[]> indices, DeviceArray<?> out) {
        Layout layout = job.operands.array("x", x);
        checkIndices(job, indices);
        job.operands.sameType("out", out, "the elements of x are", layout);
        job.operands.sameLength("indices", indices, "x has", x.length());
        job.operands.apart("out", out, "x", x);
        job.operands.apart("out", out, "indices", indices);
        if (x.length() == 0) {
            return;
        }
        Program program = program(job, layout);
        List<?> arguments = arguments(job, indices, out.length(), job.reads(x), job.updates(out));
        if (layout.size() == Text.wordBytes(layout)) {
            job.launch(program, "scatter_items", grid(job, x), arguments);
        } else {
            DeviceArray<?> winners = job.scratch(Math.min(out.length(), 1L << 31) * Long.BYTES);
            job.launch(program, "choose_winners", grid(job, x), arguments, winners);
            job.launch(program, "scatter_winners", grid(job, x), arguments, winners);
        }
        job.submit();
    }

    /** Returns scratch memory that one of the job's launches copies an array to. */
    static DeviceArray<?> copy(Job job, DeviceArray<?> x, Layout layout) {
        DeviceArray<?> copy = job.scratch(x.byteSize());
        job.launch(
                program(job, layout),
                "copy_items",
                grid(job, x),
                x.length(),
                runs(job, x).length(),
                job.reads(x),
                copy);
        return copy;
    }

    private static void checkIndices(Job job, DeviceArray<?> indices) {
        if (job.operands.array("indices", indices).type() != int.class) {
            throw job.operands.refusal("indices is a " + indices + ", but it must hold ints.");
        }
    }

    private static List<?> arguments(Job job, DeviceArray<int[]> indices, long limit, Slice from, Slice to) {
        return List.of(
                indices.length(), runs(job, indices).length(), job.reads(indices), limit, from, to, job.failureLog());
    }

    private static Runs runs(Job job, DeviceArray<?> array) {
        return job.tuning.runs(array.length(), job.tuning.usual());
    }

    private static Grid grid(Job job, DeviceArray<?> array) {
        return job.tuning.usual().grid(runs(job, array).count());
    }

    private static Program program(Job job, Layout layout) {
        return job.program(
                List.of("permute", layout.size(), layout.alignment()),
                () -> new Text(job.tuning.usual()).items(layout).add("permute.cl"));
    }
}
