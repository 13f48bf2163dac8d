package org.ferrule.internal.failure;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one piece of work moves data, and with it the marks of failures. It is immutable. */
public final class Flow {
    private final Span[] read;
    private final Span[] written;
    private final boolean[] isOverwritten;
    private final @Nullable FailureLog log;
    private final int origin;

    /**
     * Describes a piece of work.
     *
     * @param read what the results may depend on
     * @param written what the work may change, in whole or in part
     * @param overwritten those of the written spans in which nothing stays as it was
     * @param log where the work itself reports failures, if it has checks
     */
    public Flow(List<Span> read, List<Span> written, List<Span> overwritten, @Nullable FailureLog log) {
        this.read = read.toArray(new Span[0]);
        this.written = written.toArray(new Span[0]);
        this.isOverwritten = new boolean[this.written.length];
        this.log = log;
        int hash = 1;
        for (int i = 0; i < this.written.length; i++) {
            Span span = this.written[i];
            hash = log == null ? hash : (hash * 31 + span.marks().hashCode()) * 31 + Long.hashCode(span.from());
            for (Span other : overwritten) {
                isOverwritten[i] |= other.marks() == span.marks();
            }
        }
        this.origin = hash == Failure.ANY_ORIGIN ? 1 : hash;
    }

    /** Returns the flow of a fill, or of a copy if a source is given. */
    public static Flow into(Span target, Span... source) {
        return new Flow(List.of(source), List.of(target), List.of(target), null);
    }

    public @Nullable FailureLog log() {
        return log;
    }

    /** Returns what tells this work's failures from those of other work in the same log. */
    public int origin() {
        return origin;
    }

    /** Returns the span that the work reads in this place, or null beyond the last. */
    public @Nullable Span read(int index) {
        return index < read.length ? read[index] : null;
    }

    /** Moves the marks, once the work has been enqueued. Its log is locked. It allocates nothing where nothing is marked. */
    public void apply() {
        for (int i = 0; i < written.length; i++) {
            Span target = written[i];
            if (log != null) {
                target.marks().addLastLaunch(log, origin, target.from(), target.to(), isOverwritten[i]);
            } else if (isOverwritten[i]) {
                target.clear();
            }
            for (Span source : read) {
                target.inherit(source);
            }
        }
    }
}
