package org.ferrule.internal.algorithm;

import java.util.List;
import java.util.Objects;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Program;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.kernel.Lambdas;
import org.ferrule.internal.layout.Layout;

/** Running totals. One pass reduces each run, and a second scans it. Sums of small integers on CUDA take only one pass. */
public final class Scans {
    private static final String[] HELPERS = {"collectives.h", "tiles.h", "running_totals.h"};

    private Scans() {}

    public static void sums(Job job, DeviceArray<?> in, DeviceArray<?> out, boolean isExclusive) {
        Element element = job.operands.summands("in", in);
        job.operands.sameType("out", out, "the elements of in are", job.operands.array("in", in));
        job.operands.sameLength("out", out, "in has", in.length());
        job.operands.apartOrSame("out", out, "in", in);
        long count = in.length();
        if (count == 0) {
            return;
        }
        List<?> input = List.of(count, job.reads(in));
        int exclusive = isExclusive ? 1 : 0;
        Shape onePass = job.tuning.singlePassScan();
        if (onePass != null && !Numbers.isFloatingPoint(element) && element != Element.LONG) {
            Program program = program(job, onePass, element, "clear.cl", "single_pass_scan.cu");
            long tiles = Runs.divideUp(count, onePass.tile());
            DeviceArray<?> states = job.scratch(tiles * Long.BYTES);
            job.clear(program, onePass, states);
            job.launch(program, "scan_in_one_pass", onePass.grid(tiles), input, states, job.overwrites(out), exclusive);
        } else {
            Shape shape = job.tuning.usual().forBytes(element.size());
            Program program = program(job, shape, element, "reduce.cl", "scan.cl");
            Runs runs = job.tuning.scansInOneRun() ? new Runs(1, count) : job.tuning.runs(count, shape);
            List<?> common = List.of(input, runs.length(), job.totals(Long.BYTES));
            if (runs.count() > 1) {
                job.launch(program, "reduce_runs", shape.grid(runs.count()), common);
            }
            job.launch(
                    program,
                    "scan_runs",
                    shape.grid(runs.count()),
                    common,
                    job.reads(in),
                    job.overwrites(out),
                    exclusive);
        }
        job.submit();
    }

    public static void scan(Job job, long n, Object identity, Object mapper, Object operator, DeviceArray<?> out) {
        int count = job.operands.count("n", n);
        Layout layout = job.operands.value(identity);
        job.operands.sameType("out", out, "the identity is a", layout);
        job.operands.sameLength("out", out, "n is", count);
        Shape shape = job.tuning.usual().forBytes(layout.size());
        Lambdas lambdas = job.compile(
                Lambdas.Use.SCAN,
                () -> new Text(shape)
                        .define("KEEPS_ELEMENTS", "")
                        .add("lambda_input.h", "lambda_operator.h")
                        .add(HELPERS)
                        .add("reduce.cl", "scan.cl"),
                Objects.requireNonNull(mapper, "mapper"),
                identity,
                Objects.requireNonNull(operator, "operator"));
        if (count == 0) {
            return;
        }
        Runs runs = job.tuning.runs(count, shape);
        List<?> common = List.of(job.input(lambdas, count), runs.length(), job.totals(layout.size()));
        // The lambda may have captured the output too. If the engine must copy that slice, it has to be the
        // same in both places.
        List<?> output = List.of(job.overwrites(out).array(), 0);
        job.launch(lambdas.program(), "reduce_runs", shape.grid(runs.count()), common, output);
        job.launch(lambdas.program(), "scan_runs", shape.grid(runs.count()), common, output, output, 0);
        job.submit();
    }

    private static Program program(Job job, Shape shape, Element element, String... kernels) {
        DeviceInfo device = job.device.info();
        return job.program(
                List.of("scan", element),
                () -> new Text(shape)
                        .type("Element", Numbers.typeOf(element, device))
                        .define("SUM", Numbers.sumTypeOf(element, device))
                        .add("array_input.h", "sum_operator.h")
                        .add(HELPERS)
                        .add(kernels));
    }
}
