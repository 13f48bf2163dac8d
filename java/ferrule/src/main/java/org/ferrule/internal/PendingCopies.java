package org.ferrule.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The asynchronous copies from and to one {@link HostMemory} that are not known to be done. */
public final class PendingCopies {
    private record Copy(long start, long end, boolean write, Completion completion) {
        boolean conflicts(long offset, long bytes, boolean otherWrites) {
            return (write || otherWrites) && Math.max(start, offset) < Math.min(end, offset + bytes);
        }
    }

    // Oldest first, and guarded by this.
    private final Deque<Copy> copies = new ArrayDeque<>(0);
    /** Not volatile: an access that is meant to follow a copy is ordered after the call that started it. */
    private boolean any;

    PendingCopies() {}

    /** Adds a copy that has been ordered after all it conflicts with. {@code write} is as the host memory sees it. */
    public synchronized void add(long offset, long bytes, boolean write, Completion completion) {
        if (write) {
            copies.removeIf(old -> offset <= old.start && old.end <= offset + bytes && old.start < old.end);
        }
        copies.add(new Copy(offset, offset + bytes, write, completion));
        any = true;
        dropDone();
    }

    /** Returns the copies that an access to the range must follow. */
    public synchronized List<Completion> before(long offset, long bytes, boolean write) {
        dropDone();
        return copies.stream()
                .filter(copy -> copy.conflicts(offset, bytes, write))
                .map(Copy::completion)
                .toList();
    }

    void await(long offset, long bytes, boolean write) {
        if (any) {
            before(offset, bytes, write).forEach(Completion::await);
        }
    }

    /** Runs a brief action when all copies are done. If one fails it never runs, since the device may still write. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void afterAll(Runnable action) {
        CompletableFuture<?>[] futures;
        synchronized (this) {
            futures = copies.stream().map(copy -> copy.completion.future()).toArray(CompletableFuture<?>[]::new);
        }
        CompletableFuture.allOf(futures).thenRun(action);
    }

    private void dropDone() {
        while (!copies.isEmpty() && copies.getFirst().completion.isDone()) {
            copies.removeFirst();
        }
        any = !copies.isEmpty();
    }
}
