package org.ferrule.internal.failure;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The flows of a prepared launch or of a graph, in the order of its steps. */
public final class Flows {
    private final Flow[] steps;
    private final FailureLog[] logs;

    public Flows(List<Flow> steps) {
        this.steps = steps.toArray(new Flow[0]);
        this.logs = steps.stream()
                .map(Flow::log)
                .filter(Objects::nonNull)
                .distinct()
                .sorted(Comparator.comparingLong(log -> log.id))
                .toArray(FailureLog[]::new);
    }

    /** Must be called before the work is enqueued, and {@link #end} afterwards. */
    public void begin() {
        for (FailureLog log : logs) {
            log.lock();
        }
    }

    /** Takes note that the work has been enqueued. */
    public void enqueued(Object queue) {
        for (FailureLog log : logs) {
            log.launched(queue);
        }
        for (Flow step : steps) {
            step.apply();
        }
    }

    public void end() {
        for (FailureLog log : logs) {
            log.unlock();
        }
    }
}
