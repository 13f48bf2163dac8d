package org.ferrule.internal.life;

import java.lang.ref.Reference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.ferrule.error.DriverException;
import org.ferrule.error.FerruleException;
import org.ferrule.error.WaitInterruptedException;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeDevice;
import org.ferrule.internal.jni.NativeQueue;
import org.jspecify.annotations.Nullable;

/**
 * A native event, and the ways to wait for it.
 *
 * <p>A wait polls in native code for about a millisecond, and then parks in Java, where it can be interrupted and a
 * virtual thread leaves its carrier. A device closes its events only after their work, so a freed one counts as done:
 * whoever could race with any other close holds a use of the resource meanwhile.
 */
public final class Completion {
    /** With a shorter time-out, the native poll could outlast it. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Resource resource;
    private volatile boolean done;

    // Guarded by this.
    private @Nullable CompletableFuture<Void> future;

    public Completion(long event, @Nullable Resource device) {
        this.resource = Resource.of(this, event, NativeQueue::freeEvent, device, Resource.Kind.OTHER);
    }

    /** Waits for an event that a native poll has given up on, and frees it. */
    public static void park(long event) {
        waitAndFree(event, completion -> completion.parkFor(Long.MAX_VALUE));
    }

    private static void waitAndFree(long event, Consumer<Completion> wait) {
        Completion completion = new Completion(event, null);
        try {
            wait.accept(completion);
        } finally {
            completion.resource.close();
        }
    }

    /** Parks on each event that {@code next} returns, until it returns 0. */
    public static void parkWhile(LongSupplier next) {
        for (long event = next.getAsLong(); event != 0; event = next.getAsLong()) {
            park(event);
        }
    }

    /** Like {@link #parkWhile}, but it waits through any interrupt, whose flag stays set. */
    public static void joinWhile(LongSupplier next) {
        for (long event = next.getAsLong(); event != 0; event = next.getAsLong()) {
            waitAndFree(event, Completion::join);
        }
    }

    /**
     * Waits for a blocking copy, and frees it. 0 stands for one that is done. After an interrupt it throws, unless the
     * copy has been made all the same.
     */
    public static void finishTransfer(long transfer) {
        if (transfer == 0) {
            return;
        }
        try {
            parkWhile(() -> NativeArray.advanceTransfer(transfer));
        } catch (WaitInterruptedException e) {
            if (NativeArray.cancelTransfer(transfer)) {
                throw e;
            }
        } finally {
            NativeArray.freeTransfer(transfer);
        }
    }

    /** Calls {@code wait} on the end of each busy queue of a device. After a failure it goes on with the others, and then throws. */
    public static void ofPending(long device, Consumer<Completion> wait) {
        FerruleException failure = null;
        for (long event : NativeDevice.pending(device)) {
            try {
                waitAndFree(event, wait);
            } catch (FerruleException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Waits through any interrupt, whose flag stays set. */
    public void join() {
        try {
            if (!ask(NativeQueue::waitBriefly)) {
                future().join();
            }
        } catch (CompletionException e) {
            throw failure(e);
        }
    }

    public Resource resource() {
        return resource;
    }

    public void await() {
        await(Long.MAX_VALUE);
    }

    /** Returns false if the time ran out. */
    public boolean await(long nanos) {
        long start = System.nanoTime();
        return ask(nanos < BRIEF_NANOS ? NativeQueue::isComplete : NativeQueue::waitBriefly)
                || (nanos > 0 && parkFor(nanos - (System.nanoTime() - start)));
    }

    /** Returns a future that the watcher completes, so what depends on it must be brief and never wait. */
    public synchronized CompletableFuture<Void> future() {
        if (future == null) {
            future = new CompletableFuture<>();
            long event = done ? 0 : resource.retain();
            if (event == 0) {
                future.complete(null);
            } else {
                Watcher.watch(event, resource, future);
            }
        }
        return future;
    }

    private boolean ask(LongPredicate question) {
        long event = done ? 0 : resource.retain();
        if (event == 0) {
            return true;
        }
        try {
            if (question.test(event)) {
                done = true;
            }
            return done;
        } finally {
            resource.release();
            Reference.reachabilityFence(this);
        }
    }

    private boolean parkFor(long nanos) {
        Flight.Event event = Flight.begin(Flight.Kind.WAIT);
        try {
            awaitOnTime(future(), nanos);
            done = true;
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new WaitInterruptedException(e);
        } catch (ExecutionException e) {
            throw failure(e);
        } finally {
            if (event != null) {
                event.finish("", "", 0);
            }
        }
    }

    /** Where the JVM's own wait could overshoot the time, the last stretch is polled. */
    private static void awaitOnTime(CompletableFuture<Void> future, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        while (true) {
            try {
                future.get(nanos - (System.nanoTime() - start) - Timers.OVERSHOOT_NANOS, TimeUnit.NANOSECONDS);
                return;
            } catch (TimeoutException e) {
                long left = nanos - (System.nanoTime() - start);
                if (left <= 0) {
                    throw e;
                } else if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                Timers.pause(Math.min(left, BRIEF_NANOS / 4));
            }
        }
    }

    /** Returns the failure that the watcher has met, as a new exception with this thread's stack. */
    private static FerruleException failure(Exception wrapper) {
        return wrapper.getCause() instanceof DriverException it
                ? new DriverException(String.valueOf(it.getMessage()), it.code(), it.codeName())
                : new FerruleException("The wait for the device failed.", wrapper.getCause());
    }
}
