package org.ferrule.internal.failure;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An array on the device to which launches write their failures, and what the host knows of it. The translator's
 * {@code prelude.h} describes the words.
 *
 * <p>Each launch has a <em>ticket</em>, which counts up, and an <em>origin</em>, which is a hash of the memory that it writes.
 * A queue has one log for all its launches. A prepared launch or a graph has a <em>replayed</em> log of its own. Its arguments
 * never change, so its replays cannot be told apart, and a failure counts for all of them since the log was last read.
 */
public final class FailureLog {
    /** The device's side of a log. Each operation takes its place after the launches so far. */
    public interface Memory {
        /** Returns the {@link #WORDS} words. */
        int[] read();

        void zero();
    }

    private static final int HEADER_WORDS = 2;
    private static final int RECORD_WORDS = 5;
    private static final int RECORDS = 64;
    public static final int WORDS = HEADER_WORDS + RECORDS * RECORD_WORDS;
    /** The tickets are odd, so that none is cut down to the zero that the words start with. */
    private static final int TICKET_STEP = 2;

    private static final AtomicLong IDS = new AtomicLong();

    /** Several logs are locked in the order of their ids. */
    final long id = IDS.incrementAndGet();

    private final Failures device;
    private final Memory memory;
    private final boolean isReplayed;
    /** It is held from taking a ticket until the launch is enqueued, and guards all that changes. */
    private final Lock lock = new ReentrantLock();
    /** The number that the first check of each kernel has in this log. */
    private final IdentityHashMap<Checks, Integer> firstChecks = new IdentityHashMap<>();

    private final List<Failure> unseen = new ArrayList<>();
    private @Nullable Checks lastChecks;
    private int lastFirstCheck;
    private int checkCount;
    private int frozenTickets;
    private boolean isListed;

    private volatile @Nullable Object lastQueue;
    private volatile long lastTicket = -1;
    /** The failures of all launches up to this ticket are in the list. */
    private volatile long knownTicket = -1;

    private volatile Failure newest = new Failure(-1, -1, Failure.ANY_ORIGIN, IllegalStateException::new);

    FailureLog(Failures device, Memory memory, boolean isReplayed) {
        this.device = device;
        this.memory = memory;
        this.isReplayed = isReplayed;
    }

    public void lock() {
        lock.lock();
    }

    public void unlock() {
        lock.unlock();
    }

    /** Returns the ticket to pass to a launch that is being made or prepared. The log is locked. */
    public int ticketArgument() {
        return isReplayed ? TICKET_STEP * frozenTickets++ + 1 : (int) (lastTicket + TICKET_STEP);
    }

    /** Returns the number of a kernel's first check. The log is locked. */
    public int firstCheckArgument(Checks checks) {
        if (checks != lastChecks) {
            Integer known = firstChecks.putIfAbsent(checks, checkCount);
            lastChecks = checks;
            lastFirstCheck = known == null ? checkCount : known;
            checkCount += known == null ? checks.count() : 0;
        }
        return lastFirstCheck;
    }

    /** Takes note that a launch or a replay has been enqueued. The log is locked. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public void launched(Object queue) {
        if (lastQueue != queue) {
            lastQueue = queue;
        }
        lastTicket += TICKET_STEP;
        if (!isListed) {
            isListed = true;
            device.list(this);
        }
    }

    public long lastTicket() {
        return lastTicket;
    }

    public boolean isKnown(long ticket) {
        return ticket <= knownTicket;
    }

    public Memory memory() {
        return memory;
    }

    /** Waits for the launches so far, and learns their failures. */
    public void settle() {
        long ticket = lastTicket;
        if (!isKnown(ticket)) {
            learn(ticket, memory.read()[0]);
        }
    }

    /** Takes the log's first word as it was at some time after the launch with this ticket. */
    public void learn(long ticket, int recordCount) {
        lock();
        try {
            if (recordCount == 0) {
                knownTicket = Math.max(knownTicket, ticket);
            } else {
                // The lock keeps launches out between reading and zeroing.
                int[] words = memory.read();
                memory.zero();
                append(words);
                knownTicket = lastTicket;
            }
            unlistIfIdle();
        } finally {
            unlock();
        }
    }

    /** Returns the failures up to a ticket that the program has not seen. From now on they count as seen. */
    List<Failure> takeUnseen(long ticket) {
        lock();
        try {
            List<Failure> taken = unseen.stream()
                    .filter(it -> !it.isSeen && it.firstTicket <= ticket)
                    .toList();
            taken.forEach(it -> it.isSeen = true);
            unlistIfIdle();
            return taken;
        } finally {
            unlock();
        }
    }

    boolean wasLastOn(Object queue) {
        return lastQueue == queue;
    }

    Failure newest() {
        return newest;
    }

    private void append(int[] words) {
        for (int record = 0; record < Math.min(words[0], RECORDS); record++) {
            int at = HEADER_WORDS + record * RECORD_WORDS;
            long ticket = isReplayed ? knownTicket + 1 : lastTicket - ((int) lastTicket - words[at]);
            // Failures that have found no room may be those of any later launch.
            boolean standsForMore = words[0] > RECORDS && record == RECORDS - 1;
            Failure failure = new Failure(
                    ticket,
                    isReplayed || standsForMore ? lastTicket : ticket,
                    standsForMore ? Failure.ANY_ORIGIN : words[at + 1],
                    () -> exception(words[at + 2], words[at + 3], words[at + 4]));
            newest.next = failure;
            newest = failure;
            if (unseen.size() < RECORDS) {
                unseen.add(failure);
            }
        }
    }

    private Throwable exception(int check, int first, int second) {
        lock();
        try {
            for (Map.Entry<Checks, Integer> kernel : firstChecks.entrySet()) {
                int own = check - kernel.getValue();
                if (own >= 0 && own < kernel.getKey().count()) {
                    return kernel.getKey().exception(own, first, second);
                }
            }
            return new IllegalStateException("A kernel without checks has written over a failure log.");
        } finally {
            unlock();
        }
    }

    private void unlistIfIdle() {
        unseen.removeIf(failure -> failure.isSeen);
        if (isListed && unseen.isEmpty() && isKnown(lastTicket)) {
            isListed = false;
            device.unlist(this);
        }
    }
}
