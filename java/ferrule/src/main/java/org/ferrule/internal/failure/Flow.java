package org.ferrule.internal.failure;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one piece of work moves data, and with it the marks of failures.
 *
 * @param read what the results may depend on
 * @param written what the work may change, in whole or in part
 * @param overwritten the part of that in which nothing stays as it was
 * @param log where the work itself reports failures, if it has checks
 */
public record Flow(List<Span> read, List<Span> written, List<Span> overwritten, @Nullable FailureLog log) {
    /** Returns the flow of a fill, or of a copy if a source is given. */
    public static Flow into(Span target, Span... source) {
        return new Flow(List.of(source), List.of(target), List.of(target), null);
    }

    /** Returns what tells this work's failures from those of other work in the same log. */
    public int origin() {
        int hash = 1;
        for (int i = 0; i < written.size(); i++) {
            Span span = written.get(i);
            hash = (hash * 31 + span.marks().hashCode()) * 31 + Long.hashCode(span.from());
        }
        return hash == Failure.ANY_ORIGIN ? 1 : hash;
    }

    /** Moves the marks, once the work has been enqueued. Its log is locked. It allocates nothing where nothing is marked. */
    public void apply() {
        for (int i = 0; i < overwritten.size(); i++) {
            overwritten.get(i).clear();
        }
        int origin = log == null ? 0 : origin();
        for (int i = 0; i < written.size(); i++) {
            Span target = written.get(i);
            for (int j = 0; j < read.size(); j++) {
                target.inherit(read.get(j));
            }
            if (log != null) {
                target.marks().addLastLaunch(log, origin, target.from(), target.to());
            }
        }
    }
}
