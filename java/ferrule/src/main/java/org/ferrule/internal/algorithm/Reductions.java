package org.ferrule.internal.algorithm;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Program;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.kernel.Lambdas;
import org.ferrule.internal.layout.Layout;

/** The algorithms that combine an input into one value. Each group reduces its run, and one group then combines the totals. */
public final class Reductions {
    /** The first of an array's least or greatest elements. */
    public record Extreme(long index, Number value) {}

    /** The most that a {@code Value} of this package's own operators has. */
    static final int VALUE_BYTES = 24;

    private static final String[] KERNELS = {"collectives.h", "tiles.h", "reduce.cl", "result.cl"};

    private Reductions() {}

    public static Object reduce(Job job, long n, Object identity, Object mapper, Object operator) {
        int count = job.operands.count("n", n);
        Layout layout = job.operands.value(identity);
        Shape shape = job.tuning.usual().forBytes(layout.size());
        Lambdas lambdas = job.compile(
                Lambdas.Use.REDUCE,
                () -> new Text(shape).add("lambda_input.h", "lambda_operator.h").add(KERNELS),
                Objects.requireNonNull(mapper, "mapper"),
                identity,
                Objects.requireNonNull(operator, "operator"));
        if (count == 0) {
            return identity;
        }
        ByteBuffer bytes = run(job, lambdas.program(), shape, job.input(lambdas, count), count, layout.size());
        return layout instanceof Layout.Scalar box
                ? Numbers.read(box.element, bytes, 0)
                : layout.codec().read(bytes, 0);
    }

    public static int count(Job job, long n, Object condition) {
        int count = job.operands.count("n", n);
        Shape shape = job.tuning.usual();
        Lambdas lambdas = job.compile(
                Lambdas.Use.COUNT,
                () -> new Text(shape)
                        .define("SUM", "int")
                        .add("lambda_input.h", "sum_operator.h")
                        .add(KERNELS),
                Objects.requireNonNull(condition, "condition"));
        return count == 0
                ? 0
                : run(job, lambdas.program(), shape, job.input(lambdas, count), count, Integer.BYTES)
                        .getInt(0);
    }

    /** Integers are added as longs, and floats as doubles. Where there is no wider type, the sum keeps its rounding errors. */
    public static Number sum(Job job, DeviceArray<?> x) {
        Element element = job.operands.summands("x", x);
        DeviceInfo device = job.device.info();
        boolean isInteger = !Numbers.isFloatingPoint(element);
        boolean isCompensated = element == Element.DOUBLE || (element == Element.FLOAT && !device.supportsDouble());
        Shape shape = job.tuning.usual().forBytes(element.size());
        Program program = job.program(
                List.of("sum", element),
                () -> new Text(shape)
                        .type("Element", Numbers.typeOf(element, device))
                        .define("SUM", isInteger ? "uint64" : "double")
                        .add("array_input.h", isCompensated ? "compensated_operator.h" : "sum_operator.h")
                        .add(KERNELS));
        ByteBuffer bytes = x.length() == 0 ? ByteBuffer.allocate(VALUE_BYTES) : run(job, program, shape, x);
        if (isInteger) {
            return bytes.getLong(0);
        } else if (!isCompensated) {
            // As in a stream, a sum of negative zeros is positive zero.
            return 0.0 + bytes.getDouble(0);
        }
        double sum = Numbers.readWide(element, bytes, 0).doubleValue();
        double error = Numbers.readWide(element, bytes, element.size()).doubleValue();
        return Double.isFinite(error) ? sum + error : sum;
    }

    public static Extreme extreme(Job job, DeviceArray<?> x, boolean wantsGreatest) {
        Element element = job.operands.keys("x", x);
        if (x.length() == 0) {
            throw new NoSuchElementException(
                    x + " is empty, so it has no " + (wantsGreatest ? "greatest" : "least") + " element.");
        }
        Shape shape = job.tuning.usual().forBytes(element.size());
        Program program = job.program(
                List.of("extreme", element, wantsGreatest),
                () -> new Text(shape)
                        .keys(element)
                        .type("Element", "Key")
                        .type("Field", element.size() == Long.BYTES ? "uint64" : "uint32")
                        .define("WANTS_GREATEST", wantsGreatest ? 1 : 0)
                        .add("array_input.h", "extreme_operator.h")
                        .add(KERNELS));
        ByteBuffer bytes = run(job, program, shape, x);
        return new Extreme(bytes.getLong(0), Numbers.readWide(element, bytes, Long.BYTES));
    }

    private static ByteBuffer run(Job job, Program program, Shape shape, DeviceArray<?> x) {
        return run(job, program, shape, List.of(x.length(), job.reads(x)), x.length(), VALUE_BYTES);
    }

    private static ByteBuffer run(Job job, Program program, Shape shape, List<?> input, long count, int valueBytes) {
        Runs runs = job.tuning.runs(count, shape);
        DeviceArray<?> totals = job.totals(valueBytes);
        job.launch(program, "reduce_runs", shape.grid(runs.count()), input, runs.length(), totals);
        return job.result(program, shape, input, totals, runs, valueBytes);
    }
}
