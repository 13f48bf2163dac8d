package org.ferrule;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ferrule.internal.failure.Checks;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.interop.TranslatedKernel.Call;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.launch.Launch;
import org.jspecify.annotations.Nullable;

/** Launches a kernel that may have checks, and gives it a log for its failures. */
final class TranslatedLaunches {
    /** The flow of a kernel's last launch, and how many of its arrays that has overwritten. */
    record LastFlow(Flow flow, int overwritten) {}

    private TranslatedLaunches() {}

    /** Enqueues or captures a launch, and closes its temporary arrays unless a graph has taken them. */
    static void launch(Kernel kernel, CommandQueue queue, Grid grid, Call call) {
        boolean isCaptured = false;
        try {
            isCaptured = !enqueue(kernel, queue, grid, call, null);
        } finally {
            for (int i = 0; !isCaptured && i < call.temporary().size(); i++) {
                call.temporary().get(i).close();
            }
        }
    }

    /** Returns false if the launch has gone into a graph. {@code outcome} is marked like an array that the kernel writes. */
    static boolean enqueue(Kernel kernel, CommandQueue queue, Grid grid, Call call, @Nullable Span outcome) {
        Capture capture = Capture.of(Objects.requireNonNull(queue, "queue"), kernel);
        if (capture != null) {
            FailureLog log = call.checks() == null ? null : capture.recording.failureLog();
            capture.recording.launch(prepare(kernel, grid, call, log, new int[0]));
            call.temporary().forEach(capture.recording::own);
            return false;
        }
        FailureLog log = call.checks() == null ? null : queue.failureLog(kernel.device);
        Launch launch = kernel.begin(grid);
        if (log != null) {
            log.lock();
        }
        try {
            Flow flow = write(kernel, launch, call, log, outcome);
            kernel.enqueue(launch, queue);
            if (log != null) {
                log.launched(queue);
            }
            flow.apply();
            return true;
        } finally {
            if (log != null) {
                log.unlock();
            }
            kernel.end(launch);
        }
    }

    /** {@code places} is as {@link PreparedLaunch} has it. */
    static PreparedLaunch prepare(Kernel kernel, Grid grid, Call call, @Nullable FailureLog log, int[] places) {
        Launch launch = kernel.begin(grid);
        if (log != null) {
            log.lock();
        }
        try {
            for (Object argument : call.arguments()) {
                if (argument instanceof DeviceArray<?>) {
                    launch.listObjects();
                    launch.note(argument, false);
                }
            }
            return kernel.prepared(launch, places, write(kernel, launch, call, log, null));
        } finally {
            if (log != null) {
                log.unlock();
            }
            kernel.end(launch);
        }
    }

    /** An array that shares its allocation with another argument may be read through that one. */
    private static List<Span> overwritten(Call call, List<Span> all) {
        List<Span> spans = List.of();
        for (DeviceArray<?> array : call.overwritten()) {
            int sharing = 0;
            for (Span span : all) {
                sharing += span.marks() == array.span.marks() ? 1 : 0;
            }
            if (sharing == 1) {
                spans = spans.isEmpty() ? new ArrayList<>(2) : spans;
                spans.add(array.span);
            }
        }
        return spans;
    }

    /** The arguments are of this device, and are only primitives and arrays. */
    private static Flow write(
            Kernel kernel, Launch launch, Call call, @Nullable FailureLog log, @Nullable Span outcome) {
        // A loop of launches usually has the same arrays each time. Threads may race on the flow, since it is
        // immutable.
        LastFlow last = kernel.lastFlow;
        boolean isSame = last != null
                && outcome == null
                && last.flow().log() == log
                && last.overwritten() == call.overwritten().size();
        int arrays = 0;
        for (Object argument : call.arguments()) {
            if (argument instanceof DeviceArray<?> array) {
                isSame = isSame
                        && last != null
                        && isSameSpan(array.span, last.flow().read(arrays++));
                array.addTo(launch);
            } else {
                Element element = Objects.requireNonNull(Element.ofValue(argument));
                launch.addScalar(element, element.bits(argument));
            }
        }
        Flow flow = isSame && last != null ? last.flow() : flowOf(kernel, call, log, outcome);
        if (!isSame && outcome == null) {
            kernel.lastFlow = new LastFlow(flow, call.overwritten().size());
        }
        Checks checks = call.checks();
        if (log != null && checks != null) {
            ((LogMemory) log.memory()).words.addTo(launch);
            launch.addScalar(Element.INT, log.ticketArgument());
            launch.addScalar(Element.INT, flow.origin());
            launch.addScalar(Element.INT, log.firstCheckArgument(checks));
        }
        return flow;
    }

    private static boolean isSameSpan(Span own, @Nullable Span other) {
        return other != null && own.marks() == other.marks() && own.from() == other.from() && own.to() == other.to();
    }

    private static Flow flowOf(Kernel kernel, Call call, @Nullable FailureLog log, @Nullable Span outcome) {
        List<Span> read = new ArrayList<>();
        List<Span> written = new ArrayList<>();
        for (int i = 0; i < call.arguments().length; i++) {
            if (call.arguments()[i] instanceof DeviceArray<?> array) {
                read.add(array.span);
                if (!kernel.writer.isConst(i)) {
                    written.add(array.span);
                }
            }
        }
        if (outcome != null) {
            written.add(outcome);
        }
        return new Flow(read, written, overwritten(call, read), log);
    }
}
