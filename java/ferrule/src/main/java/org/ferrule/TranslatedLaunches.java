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

    private static Flow write(
            Kernel kernel, Launch launch, Call call, @Nullable FailureLog log, @Nullable Span outcome) {
        List<Span> read = new ArrayList<>(4);
        List<Span> written = new ArrayList<>(2);
        launch.listObjects();
        for (Object argument : call.arguments()) {
            if (argument instanceof DeviceArray<?> array) {
                read.add(array.span);
                if (!kernel.writer.isConst(launch)) {
                    written.add(array.span);
                }
            }
            kernel.writer.add(launch, argument);
        }
        if (outcome != null) {
            written.add(outcome);
        }
        Flow flow = new Flow(read, written, overwritten(call, read), log);
        Checks checks = call.checks();
        if (log != null && checks != null) {
            ((LogMemory) log.memory()).words.addTo(launch);
            launch.addScalar(Element.INT, log.ticketArgument());
            launch.addScalar(Element.INT, flow.origin());
            launch.addScalar(Element.INT, log.firstCheckArgument(checks));
        }
        return flow;
    }
}
