package org.ferrule;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Failures;
import org.jspecify.annotations.Nullable;

/**
 * Whether the Java kernels before an event have failed. Reading their logs later would also wait for the launches after the
 * event, so the queue copies each log's first word aside at the event's place.
 */
final class Verdict {
    private final List<FailureLog> logs;
    private final long[] tickets;
    /** For each log, the copy of its first word until that has been read. It is guarded by itself. */
    private final List<@Nullable DeviceArray<int[]>> copies = new ArrayList<>();

    private Verdict(CommandQueue queue, List<FailureLog> logs) {
        this.logs = logs;
        this.tickets = logs.stream().mapToLong(FailureLog::lastTicket).toArray();
        for (int i = 0; i < tickets.length; i++) {
            DeviceArray<int[]> copy = null;
            if (!logs.get(i).isKnown(tickets[i])) {
                copy = queue.device().scratch(int[].class, 1, false);
                ((LogMemory) logs.get(i).memory()).words.slice(0, 1).copyTo(queue, copy);
            }
            copies.add(copy);
        }
    }

    /** Returns null if nothing on the queue so far can have failed unseen. */
    static @Nullable Verdict of(CommandQueue queue) {
        List<FailureLog> logs = queue.device().failures.of(queue);
        return logs.isEmpty() ? null : new Verdict(queue, logs);
    }

    /** Throws the failures that the program has not seen. The event is complete. */
    void deliver() {
        for (int i = 0; i < tickets.length; i++) {
            DeviceArray<int[]> copy;
            synchronized (copies) {
                copy = copies.set(i, null);
            }
            try (DeviceArray<int[]> word = copy) {
                if (word != null && !logs.get(i).isKnown(tickets[i])) {
                    logs.get(i).learn(tickets[i], word.download()[0]);
                }
            }
        }
        Failures.throwUnseen(logs, tickets);
    }
}
