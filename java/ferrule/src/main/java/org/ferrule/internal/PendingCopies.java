package org.ferrule.internal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.ferrule.error.DriverException;
import org.jspecify.annotations.Nullable;

/** The asynchronous copies from and to one {@link HostMemory} that are not known to be done. It is guarded by itself. */
public final class PendingCopies {
    private record Copy(long start, long end, boolean write, Resource queue, Completion completion) {
        // The JDK keeps the class loader of the last record whose generated equals it has linked.
        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }

        /** Whether waiting for this is as good as waiting for an earlier one. */
        boolean supersedes(Copy old) {
            return start <= old.start && old.end <= end && (write || (!old.write && queue == old.queue));
        }
    }

    private final Set<Copy> oldestFirst = new LinkedHashSet<>(0);
    private final NavigableMap<Long, List<Copy>> byStart = new TreeMap<>();
    /** How far before a range a copy that overlaps it can start. */
    private long longest;
    /** Not volatile: an access that is meant to follow a copy is ordered after the call that started it. */
    private boolean any;

    PendingCopies() {}

    /** Adds a copy that has been ordered after all it conflicts with. {@code write} is as the host memory sees it. */
    public synchronized void add(long offset, long bytes, boolean write, Resource queue, Completion completion) {
        if (bytes > 0) {
            Copy copy = new Copy(offset, offset + bytes, write, queue, completion);
            overlapping(offset, bytes).stream().filter(copy::supersedes).forEach(this::remove);
            oldestFirst.add(copy);
            byStart.computeIfAbsent(offset, start -> new ArrayList<>(1)).add(copy);
            longest = Math.max(longest, bytes);
            any = true;
        }
    }

    /** Returns the copies that an access to the range must follow. */
    public synchronized List<Completion> before(long offset, long bytes, boolean write) {
        dropDone();
        return overlapping(offset, bytes).stream()
                .filter(copy -> write || copy.write)
                .map(Copy::completion)
                .toList();
    }

    void await(long offset, long bytes, boolean write) {
        if (any) {
            before(offset, bytes, write).forEach(Completion::await);
        }
    }

    /** Runs a brief action when all copies have ended. A driver's failure is an end, but a bug of ours is not. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void afterAll(Runnable action) {
        CompletableFuture<?>[] futures;
        synchronized (this) {
            futures = oldestFirst.stream()
                    .map(copy -> copy.completion.future().exceptionallyCompose(PendingCopies::ended))
                    .toArray(CompletableFuture<?>[]::new);
        }
        CompletableFuture.allOf(futures).thenRun(action);
    }

    private static CompletableFuture<Void> ended(Throwable failure) {
        return failure instanceof DriverException ? CompletableFuture.allOf() : CompletableFuture.failedFuture(failure);
    }

    private List<Copy> overlapping(long offset, long bytes) {
        List<Copy> found = new ArrayList<>(0);
        for (List<Copy> copies :
                byStart.subMap(offset - longest, offset + bytes).values()) {
            copies.stream().filter(copy -> bytes > 0 && copy.end > offset).forEach(found::add);
        }
        return found;
    }

    private void remove(Copy copy) {
        oldestFirst.remove(copy);
        byStart.computeIfPresent(
                copy.start, (start, copies) -> copies.remove(copy) && copies.isEmpty() ? null : copies);
    }

    private void dropDone() {
        for (Iterator<Copy> copies = oldestFirst.iterator(); copies.hasNext(); copies = oldestFirst.iterator()) {
            Copy oldest = copies.next();
            if (!oldest.completion.isDone()) {
                return;
            }
            remove(oldest);
        }
        longest = 0;
        any = false;
    }
}
