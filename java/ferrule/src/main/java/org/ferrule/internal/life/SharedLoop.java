package org.ferrule.internal.life;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A loop over pieces of work that the common pool's threads help with, if they come in time.
 *
 * <p>The pieces run a program's own code, such as a record's constructor. On another thread that code can block on
 * something that the caller holds: a monitor, or a class that it is initialising. So the caller never depends on a helper.
 * It does every piece itself that has failed or is overdue, which also makes a failure the caller's own exception.
 */
public final class SharedLoop {
    /** Does the work of one piece, and returns a step that publishes the result. That step runs once, and never blocks. */
    public interface Body {
        Runnable prepare(int piece);
    }

    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Body body;
    private final int pieces;
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger helpersInside = new AtomicInteger();
    private final AtomicIntegerArray published;
    /** Helpers publish under the read lock, and the caller takes the write lock to shut them out. */
    private final ReentrantReadWriteLock gate = new ReentrantReadWriteLock();

    private boolean isShut;

    private SharedLoop(int pieces, Body body) {
        this.body = body;
        this.pieces = pieces;
        this.published = new AtomicIntegerArray(pieces);
    }

    /**
     * Publishes every piece, using up to {@code threads} threads. Returns false if a helper is still preparing a piece. Its
     * result will be dropped, but what it reads or writes meanwhile must not be reused.
     */
    public static boolean run(int pieces, int threads, Body body) {
        SharedLoop loop = threads > 1 ? new SharedLoop(pieces, body) : null;
        boolean haveHelpersLeft = loop == null || loop.share(threads - 1);
        for (int piece = 0; piece < pieces; piece++) {
            if (loop == null || loop.published.get(piece) == 0) {
                body.prepare(piece).run();
            }
        }
        return haveHelpersLeft;
    }

    @SuppressWarnings("ThreadPriorityCheck") // A helper is mostly done sooner than a parked thread would wake.
    private boolean share(int helpers) {
        invite(helpers);
        takePieces();
        long start = System.nanoTime();
        while (helpersInside.get() > 0 && System.nanoTime() - start < PATIENCE_NANOS) {
            Thread.yield();
        }
        gate.writeLock().lock();
        try {
            isShut = true;
        } finally {
            gate.writeLock().unlock();
        }
        return helpersInside.get() == 0;
    }

    /** Waking a thread takes microseconds, so each helper invites half of the others. */
    private void invite(int helpers) {
        for (int left = helpers; left > 0 && next.get() < pieces; left /= 2) {
            int theirs = left - left / 2 - 1;
            try {
                ForkJoinPool.commonPool().execute(() -> help(theirs));
            } catch (RejectedExecutionException e) {
                return;
            }
        }
    }

    private void help(int others) {
        invite(others);
        helpersInside.incrementAndGet();
        try {
            takePieces();
        } finally {
            helpersInside.decrementAndGet();
        }
    }

    private void takePieces() {
        try {
            for (int piece = next.getAndIncrement(); piece < pieces; piece = next.getAndIncrement()) {
                publish(piece, body.prepare(piece));
            }
        } catch (RuntimeException | Error e) {
            // The caller does the rest in order, and so meets the first failure itself.
            next.set(pieces);
        }
    }

    private void publish(int piece, Runnable step) {
        gate.readLock().lock();
        try {
            if (!isShut) {
                step.run();
                published.set(piece, 1);
            }
        } finally {
            gate.readLock().unlock();
        }
    }
}
