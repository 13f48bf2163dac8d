package org.ferrule.internal.algorithm;

import java.util.List;
import java.util.Objects;
import org.ferrule.DeviceArray;
import org.ferrule.Program;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.kernel.Lambdas;
import org.ferrule.internal.layout.Layout;

/**
 * Keeps what passes a condition. One pass marks each index with a bit, and the host reads how many are set. It can then make an
 * output of the right size, which a second pass fills.
 */
public final class Selections {
    /** What {@code mark.cl} leaves for {@code compact.cl}. */
    record Marks(long count, Runs runs, DeviceArray<?> totals, DeviceArray<?> masks) {
        /** Marks the input of a program that has {@code mark.cl}. */
        static Marks of(Job job, Program program, List<?> input, long count) {
            Shape shape = job.tuning.usual();
            DeviceArray<?> masks = job.scratch(Runs.divideUp(count, Tuning.ITEMS) * Short.BYTES);
            Marks marks = new Marks(count, job.tuning.runs(count, shape), job.totals(Integer.BYTES), masks);
            job.launch(
                    program, "mark", shape.grid(marks.runs.count()), input, marks.runs.length(), marks.totals, masks);
            return marks;
        }

        /** Writes the first marked indices, up to {@code most}. */
        void writeIndices(Job job, int most, DeviceArray<?> target) {
            compact(job, job.program(List.of("indices"), () -> compacting(job).add("compact.cl")), most, target);
        }

        private void compact(Job job, Program program, int most, Object... arrays) {
            job.launch(
                    program,
                    "compact",
                    job.tuning.usual().grid(runs.count()),
                    List.of(count, runs.length(), totals, masks, most),
                    List.of(arrays));
        }
    }

    private record Selected(Marks marks, int count) {}

    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    private Selections() {}

    public static DeviceArray<int[]> indicesWhere(Job job, long n, Object condition) {
        int count = job.operands.count("n", n);
        Lambdas lambdas = compile(job, condition);
        Selected selected = count == 0 ? null : select(job, lambdas, count);
        DeviceArray<int[]> indices = job.output(int[].class, selected == null ? 0 : selected.count);
        if (selected != null && selected.count > 0) {
            selected.marks.writeIndices(job, selected.count, indices);
        }
        job.submit();
        return indices;
    }

    /**
     * Both passes read {@code x}, and another thread may write it between them. If one has, the filter starts again, and copies the
     * array along with the first pass. A condition with effects must not run twice, so then the copy is made at once.
     */
    public static <A> DeviceArray<A> filter(Job job, DeviceArray<A> x, Object condition) {
        Layout layout = job.operands.array("x", x);
        int count = job.operands.count("the length of x", x.length());
        Lambdas lambdas = compile(job, condition);
        if (count == 0) {
            return job.device.allocate(x.type(), 0);
        } else if (!lambdas.haveEffects()) {
            long writes = ACCESS.writeCount(x);
            job.reads(x);
            DeviceArray<A> kept = keep(job, x, x, layout, select(job, lambdas, count));
            if (ACCESS.writeCount(x) == writes) {
                return kept;
            }
            kept.close();
            lambdas = compile(job, condition);
        }
        DeviceArray<?> copy = Permutations.copy(job, x, layout);
        return keep(job, x, copy, layout, select(job, lambdas, count));
    }

    /** {@code source} is {@code x} or a copy of it. */
    private static <A> DeviceArray<A> keep(
            Job job, DeviceArray<A> x, DeviceArray<?> source, Layout layout, Selected selected) {
        DeviceArray<A> kept = job.output(x.type(), selected.count);
        if (selected.count > 0) {
            Program program = job.program(
                    List.of("filter", layout.size(), layout.alignment()),
                    () -> compacting(job).items(layout).add("compact.cl"));
            selected.marks.compact(job, program, selected.count, job.reads(source), kept);
        }
        job.submit();
        return kept;
    }

    private static Selected select(Job job, Lambdas lambdas, int count) {
        List<?> input = job.input(lambdas, count);
        Marks marks = Marks.of(job, lambdas.program(), input, count);
        Shape shape = job.tuning.usual();
        return new Selected(
                marks,
                job.result(lambdas.program(), shape, input, marks.totals, marks.runs, Integer.BYTES)
                        .getInt(0));
    }

    private static Lambdas compile(Job job, Object condition) {
        return job.compile(
                Lambdas.Use.SELECT,
                () -> new Text(job.tuning.usual())
                        .add("lambda_input.h")
                        .counting("int")
                        .add("tiles.h", "mark.cl", "result.cl"),
                Objects.requireNonNull(condition, "condition"));
    }

    private static Text compacting(Job job) {
        return new Text(job.tuning.usual()).add("no_input.h").counting("int");
    }
}
