package org.ferrule.internal.life;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.NativeQueue;
import org.jspecify.annotations.Nullable;

/**
 * The one daemon that completes the futures of pending events.
 *
 * <p>It polls, so that no driver's thread ever calls Ferrule: a CUDA host function holds up its stream, and is skipped
 * after a fault. A stream's events complete in order, so a round costs one call for each stream, however many are
 * pending. A poll takes no lock and frees no memory, so a busy device cannot make another's waits late.
 */
final class Watcher {
    private static final long SHORTEST_PAUSE = TimeUnit.MICROSECONDS.toNanos(20);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
    /** A pause is this fraction of the time since anything happened, and so is what it adds to a wait. */
    private static final int PAUSE_DIVISOR = 128;

    private record Watch(long event, long stream, long ticket, Resource resource, CompletableFuture<Void> future) {}

    private static final Queue<Watch> ARRIVALS = new ConcurrentLinkedQueue<>();

    // Guarded by the class.
    private static @Nullable Thread thread;

    private final Map<Long, Queue<Watch>> streams = new HashMap<>();
    private long lastActivity = System.nanoTime();

    private Watcher() {}

    /** Takes over one use of the event's resource. */
    static void watch(long event, Resource resource, CompletableFuture<Void> future) {
        try {
            add(new Watch(event, NativeQueue.streamOf(event), NativeQueue.ticketOf(event), resource, future));
        } catch (FerruleException | OutOfMemoryError e) {
            // The error is how the JVM says that it can start no thread.
            resource.release();
            future.completeExceptionally(e);
        }
    }

    private static synchronized void add(Watch watch) {
        if (thread == null) {
            Thread started = Daemons.create("ferrule-events", new Watcher()::run);
            started.start();
            thread = started;
        }
        ARRIVALS.add(watch);
        LockSupport.unpark(thread);
    }

    /** Returns whether the thread may end. The lock settles the race with an arrival, which otherwise starts a new one. */
    private static synchronized boolean retire() {
        if (ARRIVALS.isEmpty()) {
            thread = null;
        }
        return thread == null;
    }

    private void run() {
        while (!streams.isEmpty() || System.nanoTime() - lastActivity < Daemons.LINGER_NANOS || !retire()) {
            try {
                round();
            } catch (OutOfMemoryError e) {
                // Every parked thread depends on this one, so it outlives a full heap.
                LockSupport.parkNanos(LONGEST_PAUSE);
            }
        }
    }

    private void round() {
        for (Watch watch = ARRIVALS.peek(); watch != null; watch = ARRIVALS.peek()) {
            streams.computeIfAbsent(
                            watch.stream, stream -> new PriorityQueue<>(Comparator.comparingLong(Watch::ticket)))
                    .add(watch);
            ARRIVALS.remove();
            lastActivity = System.nanoTime();
        }
        streams.values().forEach(this::poll);
        streams.values().removeIf(Queue::isEmpty);
        // A flag that is left set would turn each pause into a spin.
        Thread.interrupted();
        if (streams.isEmpty()) {
            LockSupport.parkNanos(Daemons.LINGER_NANOS);
        } else {
            long pause = (System.nanoTime() - lastActivity) / PAUSE_DIVISOR;
            Timers.pause(Math.max(SHORTEST_PAUSE, Math.min(pause, LONGEST_PAUSE)));
        }
    }

    private void poll(Queue<Watch> watches) {
        for (Watch watch = watches.peek(); watch != null; watch = watches.peek()) {
            RuntimeException failure = null;
            try {
                if (!NativeQueue.isComplete(watch.event)) {
                    return;
                }
            } catch (RuntimeException e) {
                failure = e;
            }
            watches.remove();
            // First, so that a thread which wakes and closes the device finds no use left.
            watch.resource.release();
            if (failure == null) {
                watch.future.complete(null);
            } else {
                watch.future.completeExceptionally(failure);
            }
            lastActivity = System.nanoTime();
        }
    }
}
