package org.ferrule.internal.failure;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The launches with checks on which the bytes of one allocation depend. The ranges are in bytes. */
public final class Marks {
    /** With more marks than this, those of each log become one, which may blame a launch that the bytes do not depend on. */
    private static final int MOST_MARKS = 16;

    /** The launches of one origin from a first ticket to a last, which have written a range or what it was computed from. */
    private static final class Mark {
        final FailureLog log;
        final int origin;
        final long from;
        final long to;
        // These change under the lock of the marks, so other code gets a copy.
        long firstTicket;
        long lastTicket;
        /** No failure up to this one in the log's list is of these launches. */
        Failure since;

        Mark(FailureLog log, Failure since, int origin, long firstTicket, long lastTicket, long from, long to) {
            this.log = log;
            this.since = since;
            this.origin = origin;
            this.firstTicket = firstTicket;
            this.lastTicket = lastTicket;
            this.from = from;
            this.to = to;
        }

        Mark on(long start, long end) {
            return new Mark(log, since, origin, firstTicket, lastTicket, start, end);
        }

        Mark with(Mark other) {
            Mark older = firstTicket <= other.firstTicket ? this : other;
            return new Mark(
                    log,
                    older.since,
                    origin == other.origin ? origin : Failure.ANY_ORIGIN,
                    older.firstTicket,
                    Math.max(lastTicket, other.lastTicket),
                    Math.min(from, other.from),
                    Math.max(to, other.to));
        }

        boolean overlaps(long start, long end) {
            return from < end && start < to;
        }

        boolean isCleared() {
            return log.isKnown(lastTicket) && failure() == null;
        }

        @Nullable
        Failure failure() {
            for (Failure it = since.next; it != null && it.firstTicket <= lastTicket; it = it.next) {
                boolean isAny = origin == Failure.ANY_ORIGIN || it.origin == Failure.ANY_ORIGIN;
                if (it.lastTicket >= firstTicket && (isAny || it.origin == origin)) {
                    return it;
                }
            }
            return null;
        }
    }

    /** It is null while there are none, and is changed under the lock of this object. */
    private volatile @Nullable List<Mark> marks;

    public boolean isEmpty() {
        return marks == null;
    }

    /** Waits for the launches that a range depends on, and throws if one has failed. */
    public void check(long from, long to) {
        if (isEmpty()) {
            return;
        }
        for (Mark mark : within(from, to)) {
            if (!mark.log.isKnown(mark.lastTicket)) {
                mark.log.settle();
            }
            Failure failure = mark.failure();
            if (failure != null) {
                failure.isSeen = true;
                Failure.raise(failure.exception.get());
            }
        }
        clear(0, 0);
    }

    /** Takes note that a range has been overwritten with bytes that depend on no launch. */
    public void clear(long from, long to) {
        if (!isEmpty()) {
            cut(from, to);
        }
    }

    /** Marks a range as written by the log's last launch. The log is locked. */
    synchronized void addLastLaunch(FailureLog log, int origin, long from, long to, boolean overwrites) {
        long ticket = log.lastTicket();
        List<Mark> all = current();
        Mark only = all.size() == 1 ? all.get(0) : null;
        // This is the path of a launch that is repeated in a loop.
        if (only != null && only.log == log && only.origin == origin && only.from == from && only.to == to) {
            if (overwrites || only.isCleared()) {
                only.since = log.newest();
                only.firstTicket = ticket;
            }
            only.lastTicket = ticket;
            return;
        } else if (overwrites) {
            clear(from, to);
        }
        add(new Mark(log, log.newest(), origin, ticket, ticket, from, to));
    }

    /** Marks a range as computed from a range of other memory, or of the same. */
    void inherit(Marks source, long sourceFrom, long sourceTo, long from, long to) {
        if (!source.isEmpty()) {
            for (Mark mark : source.within(sourceFrom, sourceTo)) {
                add(mark.on(from, to));
            }
        }
    }

    /** Returns copies of the marks that may still matter for a range. */
    private synchronized List<Mark> within(long from, long to) {
        List<Mark> found = new ArrayList<>(2);
        for (Mark mark : current()) {
            if (mark.overlaps(from, to) && !mark.isCleared()) {
                found.add(mark.on(mark.from, mark.to));
            }
        }
        return found;
    }

    private synchronized void cut(long from, long to) {
        List<Mark> left = new ArrayList<>();
        for (Mark mark : current()) {
            if (!mark.overlaps(from, to)) {
                left.add(mark);
                continue;
            }
            left.add(mark.on(mark.from, from));
            left.add(mark.on(to, mark.to));
        }
        replace(left);
    }

    private synchronized void add(Mark added) {
        for (Mark mark : current()) {
            boolean isAlike = mark.log == added.log && mark.origin == added.origin;
            if (isAlike
                    && mark.from == added.from
                    && mark.to == added.to
                    && mark.firstTicket <= added.firstTicket
                    && !mark.isCleared()) {
                mark.lastTicket = Math.max(mark.lastTicket, added.lastTicket);
                return;
            }
        }
        List<Mark> all = new ArrayList<>(current());
        all.add(added);
        replace(all);
    }

    private void replace(List<Mark> all) {
        all.removeIf(mark -> mark.from >= mark.to || mark.isCleared());
        List<Mark> kept = all.size() > MOST_MARKS ? oneForEachLog(all) : all;
        marks = kept.isEmpty() ? null : kept;
    }

    private static List<Mark> oneForEachLog(List<Mark> all) {
        Map<FailureLog, Mark> joined = new LinkedHashMap<>();
        all.forEach(mark -> joined.merge(mark.log, mark, Mark::with));
        return new ArrayList<>(joined.values());
    }

    private List<Mark> current() {
        List<Mark> known = marks;
        return known == null ? List.of() : known;
    }
}
