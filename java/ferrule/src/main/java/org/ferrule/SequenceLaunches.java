package org.ferrule;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.ferrule.internal.failure.Checks;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.interop.Sequence;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.launch.Launch;
import org.jspecify.annotations.Nullable;

/** Enqueues or captures the launches of one algorithm. They share one ticket in the failure log, and one flow. */
final class SequenceLaunches {
    private final Sequence sequence;
    private final @Nullable FailureLog log;
    private final Flow flow;
    /** What the launches get after the log's words. */
    private int[] logArguments = {};

    /** {@code outcome} is marked like an array that the sequence writes. */
    private SequenceLaunches(Sequence sequence, @Nullable FailureLog log, @Nullable Span outcome) {
        this.sequence = sequence;
        this.log = log;
        List<Span> read = spansOf(sequence.read());
        List<Span> written = spansOf(sequence.written());
        List<Span> overwritten = spansOf(sequence.overwritten());
        for (Span source : read) {
            // An array that shares its allocation with an input may be read through that one.
            overwritten.removeIf(span -> span.marks() == source.marks());
        }
        if (outcome != null) {
            written.add(outcome);
        }
        this.flow = new Flow(read, written, overwritten, log);
    }

    static boolean run(CommandQueue queue, Sequence sequence, boolean waits) {
        Capture capture = Capture.of(queue, "An algorithm");
        if (capture != null) {
            FailureLog log = sequence.checks() == null ? null : capture.recording.failureLog();
            new SequenceLaunches(sequence, log, null).record(capture.recording);
            return false;
        }
        Span outcome = waits ? Span.standalone() : null;
        new SequenceLaunches(sequence, logOf(queue, sequence), outcome).enqueue(queue);
        if (outcome != null) {
            outcome.check();
            queue.awaitWork();
        }
        return true;
    }

    static ByteBuffer runAndRead(CommandQueue queue, Sequence sequence, DeviceArray<byte[]> result) {
        Span outcome = Span.standalone();
        FailureLog log = logOf(queue, sequence);
        long ticket = new SequenceLaunches(sequence, log, outcome).enqueue(queue);
        ByteBuffer bytes = ByteBuffer.wrap(result.download()).order(ByteOrder.nativeOrder());
        if (log != null) {
            log.learn(ticket, bytes.getInt(bytes.limit() - Integer.BYTES));
        }
        outcome.check();
        return bytes;
    }

    /** Returns the sequence's ticket, if it has a log. */
    private long enqueue(CommandQueue queue) {
        long handle = queue.with(NativeProgram::beginSequence);
        lockLog();
        try {
            writeSteps((kernel, launch) -> launch.addTo(handle, kernel.handle));
            NativeProgram.runSequence(handle, queue.device().profiling == null ? null : sequence.name());
            if (log != null) {
                log.launched(queue);
            }
            if (queue.device().failures.isUsed()) {
                flow.apply();
            }
            return log == null ? 0 : log.lastTicket();
        } finally {
            unlockLog();
            NativeProgram.freeSequence(handle);
            // No use is taken of the arrays: the engine looks them up by key, and refuses one that is closed.
            Reference.reachabilityFence(sequence);
        }
    }

    private void record(Recording recording) {
        lockLog();
        try {
            writeSteps((kernel, launch) -> recording.step(kernel, launch.prepare(kernel.handle)));
        } finally {
            unlockLog();
        }
        List<DeviceArray<?>> used = new ArrayList<>(sequence.read());
        used.addAll(sequence.written());
        recording.sequence(used, flow);
        sequence.scratch().forEach(recording::own);
    }

    private void writeSteps(BiConsumer<Kernel, Launch> take) {
        Checks checks = sequence.checks();
        if (log != null && checks != null) {
            logArguments = new int[] {log.ticketArgument(), flow.origin(), log.firstCheckArgument(checks)};
        }
        for (Sequence.Step step : sequence.steps()) {
            Launch launch = step.kernel().begin(step.grid());
            try {
                write(launch, step.arguments());
                take.accept(step.kernel(), launch);
            } finally {
                step.kernel().end(launch);
            }
        }
    }

    private void write(Launch launch, List<?> arguments) {
        for (Object argument : arguments) {
            Element element = Element.ofValue(argument);
            if (element != null) {
                launch.addScalar(element, element.bits(argument));
            } else if (argument instanceof DeviceArray<?> array) {
                addArray(launch, array, 0);
            } else if (argument instanceof Sequence.Slice slice) {
                DeviceArray<?> array = slice.array();
                long skipped = array.offset() % array.device().info().sliceAlignment();
                addArray(launch, array, skipped);
                launch.addScalar(Element.INT, skipped);
            } else if (argument == Sequence.FAILURE_LOG) {
                ((LogMemory) Objects.requireNonNull(log).memory()).words.addTo(launch);
                for (int word : logArguments) {
                    launch.addScalar(Element.INT, word);
                }
            } else {
                write(launch, (List<?>) argument);
            }
        }
    }

    private void lockLog() {
        if (log != null) {
            log.lock();
        }
    }

    private void unlockLog() {
        if (log != null) {
            log.unlock();
        }
    }

    private static void addArray(Launch launch, DeviceArray<?> array, long bytesBefore) {
        array.checkOpen();
        launch.addUntyped(array.key(), array.offset() - bytesBefore, array.byteSize() + bytesBefore);
    }

    private static @Nullable FailureLog logOf(CommandQueue queue, Sequence sequence) {
        return sequence.checks() == null ? null : queue.failureLog(queue.device());
    }

    private static List<Span> spansOf(List<DeviceArray<?>> arrays) {
        List<Span> spans = new ArrayList<>(arrays.size() + 1);
        arrays.forEach(array -> spans.add(array.span));
        return spans;
    }
}
