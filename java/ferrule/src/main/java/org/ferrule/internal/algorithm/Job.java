package org.ferrule.internal.algorithm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.internal.failure.Checks;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.Sequence;
import org.ferrule.internal.kernel.CheckTable;
import org.ferrule.internal.kernel.Lambdas;
import org.ferrule.internal.kernel.Relaxed;
import org.jspecify.annotations.Nullable;

/**
 * One call of an algorithm. It collects launches, and submits them as one piece of work. If the size of its output depends on a
 * result, it reads that and then submits a second piece.
 *
 * <p>Closing it gives its scratch arrays back to the pool. It also closes the outputs that it has made, unless its last piece has
 * been submitted.
 */
public final class Job implements AutoCloseable {
    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    final Device device;
    final Operands operands;
    final Tuning tuning;

    private final String name;
    private final CommandQueue queue;
    private final Relaxed relaxed;
    private final Programs programs;
    private final List<DeviceArray<?>> scratch = new ArrayList<>();
    private final List<DeviceArray<?>> outputs = new ArrayList<>();

    // These describe the piece of work that is being collected.
    private final List<Sequence.Step> steps = new ArrayList<>();
    private final List<DeviceArray<?>> read = new ArrayList<>();
    private final List<DeviceArray<?>> written = new ArrayList<>();
    private final List<DeviceArray<?>> overwritten = new ArrayList<>();
    private @Nullable Checks checks;
    private @Nullable Lambdas lambdas;

    /** {@code name} is that of the method of {@code Parallel}, for messages and profiles. */
    public Job(String name, CommandQueue queue, Relaxed relaxed) {
        this.name = name;
        this.queue = queue;
        this.relaxed = relaxed;
        this.device = queue.device();
        this.programs = Programs.of(device);
        this.tuning = programs.tuning;
        this.operands = new Operands(name, device, tuning.longestInput());
    }

    /** Like the constructor, for an algorithm that returns something. A graph could not do that at each replay. */
    public static Job returning(String name, CommandQueue queue, Relaxed relaxed) {
        ACCESS.refuseInCapture("An algorithm that returns a value or an array");
        return new Job(name, queue, relaxed);
    }

    /** {@code key} has a name and all that the text depends on. */
    Program program(List<?> key, Supplier<Text> text) {
        return programs.get(key, text);
    }

    /** {@code arguments} is as for {@link Lambdas#of}. */
    Lambdas compile(Lambdas.Use use, Supplier<Text> text, Object... arguments) {
        return Lambdas.of(device, relaxed, use, () -> text.get().toString(), arguments);
    }

    /** Returns the arguments for {@code INPUT_PARAMETERS} of lambdas that give {@code count} elements. */
    List<?> input(Lambdas compiled, long count) {
        Lambdas.Captured captured = compiled.capture();
        scratch.addAll(captured.temporary());
        read.addAll(captured.read());
        written.addAll(captured.written());
        checks = captured.checks();
        lambdas = compiled;
        return List.of(count, captured.arguments());
    }

    /** Returns the argument for the failure log of a kernel that checks indices, and has no lambda. */
    Object failureLog() {
        checks = CheckTable.OF_ONE_INDEX;
        return Sequence.FAILURE_LOG;
    }

    /** Returns the argument for an {@code ARRAY} of the program's that the launches only read. */
    Sequence.Slice reads(DeviceArray<?> array) {
        read.add(array);
        return new Sequence.Slice(array);
    }

    /** Like {@link #reads}, for an array that they may also change. */
    Sequence.Slice updates(DeviceArray<?> array) {
        written.add(array);
        return reads(array);
    }

    /** Like {@link #reads}, for an array in which they replace every element. */
    Sequence.Slice overwrites(DeviceArray<?> array) {
        written.add(array);
        overwritten.add(array);
        return new Sequence.Slice(array);
    }

    /** Returns a new array for the caller, in which the launches must set every element. */
    <A> DeviceArray<A> output(Class<A> type, long length) {
        DeviceArray<A> array = device.allocateUninitialized(type, length);
        outputs.add(array);
        overwrites(array);
        return array;
    }

    /** Returns memory that lasts until this job is closed. Its bytes may be anything. */
    DeviceArray<byte[]> scratch(long bytes) {
        DeviceArray<byte[]> array = ACCESS.scratch(device, byte[].class, bytes);
        scratch.add(array);
        return array;
    }

    /** Returns room for one value of each run. Its size does not depend on the input, so that the pool can reuse it. */
    DeviceArray<byte[]> totals(int valueBytes) {
        return scratch((long) tuning.mostRuns() * valueBytes);
    }

    void launch(Program program, String kernel, Grid grid, Object... arguments) {
        steps.add(new Sequence.Step(program.kernel(kernel), grid, List.of(arguments)));
    }

    /** Sets an array to zero. The program has {@code clear.cl}. */
    void clear(Program program, Shape shape, DeviceArray<?> array) {
        long words = array.byteSize() / Integer.BYTES;
        Runs runs = Runs.of(words, Runs.roundUp(Runs.divideUp(words, tuning.fewestRuns()), shape.tile()));
        launch(program, "clear_words", shape.grid(runs.count()), words, runs.length(), array);
    }

    /** Submits the last piece of work. It only waits if a lambda uses a Java array. */
    void submit() {
        boolean waits = lambdas != null && lambdas.mustWait();
        if (!ACCESS.run(queue, sequence(), waits)) {
            scratch.clear();
        } else if (lambdas != null && waits) {
            lambdas.copyBack();
        }
        outputs.clear();
        beginPiece();
    }

    /**
     * Combines the totals of the runs with the program's {@code result.cl}, submits the launches so far, and waits. Returns the
     * bytes of the value.
     */
    ByteBuffer result(Program program, Shape shape, List<?> input, DeviceArray<?> totals, Runs runs, int valueBytes) {
        DeviceArray<byte[]> result = scratch(Runs.roundUp(valueBytes, Integer.BYTES) + Integer.BYTES);
        launch(program, "write_result", shape.grid(1), input, totals, runs.count(), result);
        ByteBuffer bytes = ACCESS.runAndRead(queue, sequence(), result);
        if (lambdas != null) {
            lambdas.copyBack();
        }
        beginPiece();
        return bytes;
    }

    @Override
    public void close() {
        scratch.forEach(DeviceArray::close);
        outputs.forEach(DeviceArray::close);
    }

    private void beginPiece() {
        List.of(steps, read, written, overwritten).forEach(List::clear);
        checks = null;
        lambdas = null;
    }

    private Sequence sequence() {
        return new Sequence(name, steps, checks, read, written, overwritten, scratch);
    }
}
