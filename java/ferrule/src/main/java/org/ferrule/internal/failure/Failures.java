package org.ferrule.internal.failure;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.jni.Library;

/** The logs of one device that have launches of unknown outcome, or failures that the program has not seen. */
public final class Failures {
    /** A program that makes ever more logs and never waits has the oldest ones read for it. */
    private static final int MOST_LISTED = 1024;

    private final Set<FailureLog> listed = ConcurrentHashMap.newKeySet();
    private volatile boolean isUsed;

    /** Returns false as long as no kernel with checks has been near this device, so that no memory can have a mark. */
    public boolean isUsed() {
        return isUsed;
    }

    public FailureLog newLog(FailureLog.Memory memory, boolean isReplayed) {
        isUsed = true;
        if (listed.size() > MOST_LISTED) {
            oldestFirst().stream().limit(MOST_LISTED / 2).forEach(Failures::logUnseen);
        }
        return new FailureLog(this, memory, isReplayed);
    }

    /** Returns the listed logs whose last launch was on this queue. */
    public List<FailureLog> of(Object queue) {
        if (!isUsed || listed.isEmpty()) {
            return List.of();
        }
        List<FailureLog> logs = oldestFirst();
        logs.removeIf(log -> !log.wasLastOn(queue));
        return logs;
    }

    /** Throws the first unseen failure of some logs, each up to its ticket. The others are added as suppressed. */
    public static void throwUnseen(List<FailureLog> logs, long[] tickets) {
        List<Throwable> exceptions = new ArrayList<>();
        for (int i = 0; i < tickets.length; i++) {
            logs.get(i).takeUnseen(tickets[i]).forEach(failure -> exceptions.add(failure.exception.get()));
        }
        if (!exceptions.isEmpty()) {
            exceptions.subList(1, exceptions.size()).forEach(exceptions.get(0)::addSuppressed);
            Failure.raise(exceptions.get(0));
        }
    }

    /** Waits for all launches with checks, and logs the failures that nobody has seen. */
    public void logUnseen() {
        if (isUsed) {
            oldestFirst().forEach(Failures::logUnseen);
        }
    }

    void list(FailureLog log) {
        listed.add(log);
    }

    void unlist(FailureLog log) {
        listed.remove(log);
    }

    private List<FailureLog> oldestFirst() {
        List<FailureLog> logs = new ArrayList<>(listed);
        logs.sort(Comparator.comparingLong(log -> log.id));
        return logs;
    }

    private static void logUnseen(FailureLog log) {
        log.settle();
        List<Failure> unseen = log.takeUnseen(Long.MAX_VALUE);
        if (!unseen.isEmpty()) {
            Library.LOG.log(
                    Level.WARNING,
                    "A Java kernel has failed, and the program has neither waited for it nor read its results.",
                    unseen.get(0).exception.get());
        }
    }
}
