package org.ferrule.internal.failure;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A failed launch. The failures of a log form a list from the oldest on. The log holds only the newest, and a mark holds the one
 * before its first launch, so a failure is collected when no mark can need it any more.
 */
final class Failure {
    /** The origin that matches every other. */
    static final int ANY_ORIGIN = 0;

    /** The launches that may be the failed one. Usually both are the same. */
    final long firstTicket;

    final long lastTicket;
    final int origin;
    final Supplier<Throwable> exception;

    volatile @Nullable Failure next;
    /** Whether the program has been given its exception. */
    volatile boolean isSeen;

    Failure(long firstTicket, long lastTicket, int origin, Supplier<Throwable> exception) {
        this.firstTicket = firstTicket;
        this.lastTicket = lastTicket;
        this.origin = origin;
        this.exception = exception;
    }

    /** Throws any exception as it is, since a kernel's method may declare a checked one. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "DoNotCallSuggester"})
    static <T extends Throwable> void raise(Throwable exception) throws T {
        throw (T) exception;
    }
}
