package org.ferrule;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.life.Completion;
import org.jspecify.annotations.Nullable;

/**
 * A place in a queue, which completes when the work before it is done. It need not be closed.
 *
 * <p>If that work failed, its methods throw {@link org.ferrule.error.DriverException}. If a thread is interrupted while
 * it waits, they throw {@link org.ferrule.error.WaitInterruptedException}. If a Java kernel on the queue has failed, a wait
 * throws that kernel's exception, unless the program has seen it already.
 */
public final class DeviceEvent implements AutoCloseable {
    private final Device device;
    /** It is null for work that went into a graph, which has no one place in a queue. */
    private final @Nullable Completion completion;

    private final @Nullable Verdict verdict;

    /** Takes charge of a native event. */
    DeviceEvent(Device device, long event, @Nullable Verdict verdict) {
        this(device, new Completion(event, device.resource), verdict);
    }

    private DeviceEvent(Device device, @Nullable Completion completion, @Nullable Verdict verdict) {
        this.verdict = verdict;
        this.device = device;
        this.completion = completion;
    }

    /** Returns an event that can only be closed. */
    static DeviceEvent ofCapturedWork(Device device) {
        return new DeviceEvent(device, null, null);
    }

    /** Returns whether the work is done, without waiting. */
    public boolean isDone() {
        return with(event -> completion().await(0));
    }

    /** Waits until the work is done. */
    public void await() {
        awaitNanos(Long.MAX_VALUE);
    }

    /** Waits until the work is done, and returns false if the time runs out first. */
    public boolean await(Duration timeout) {
        return awaitNanos(TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(timeout, "timeout")));
    }

    /**
     * Returns a future that completes, in the common fork-join pool, when the work is done. It does so even if this
     * event is closed or collected first. Cancelling it does not stop the work.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<Void> toFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        // Given the pool itself, CompletableFuture would start a thread for each task on a small machine.
        Executor pool = task -> ForkJoinPool.commonPool().execute(task);
        CompletableFuture<?> done = with(event -> completion().future());
        (verdict == null ? done : done.thenRunAsync(verdict::deliver, pool))
                .whenCompleteAsync(
                        (nothing, failure) -> {
                            if (failure == null) {
                                future.complete(null);
                            } else {
                                future.completeExceptionally(
                                        failure instanceof CompletionException ? failure.getCause() : failure);
                            }
                        },
                        pool);
        return future;
    }

    /**
     * Waits for both events, and returns the time between them on the device's own clock.
     *
     * @throws org.ferrule.error.UnavailableException if the driver keeps no times
     */
    public Duration timeSince(DeviceEvent earlier) {
        Objects.requireNonNull(earlier, "earlier").await();
        await();
        return with(end -> earlier.with(start -> Duration.ofNanos(NativeQueue.nanosBetween(start, end))));
    }

    /** Releases the driver's event. The work, and any wait or future for it, goes on. */
    @Override
    public void close() {
        if (completion != null) {
            completion.resource().close();
        }
    }

    @Override
    public String toString() {
        return "DeviceEvent on " + device.info().id();
    }

    Device device() {
        return device;
    }

    /** Runs an action on the native event, which a close by another thread then leaves alone. */
    <T> T with(LongFunction<T> action) {
        return completion().resource().with(this, action);
    }

    private boolean awaitNanos(long nanos) {
        if (nanos > 0) {
            Capture.refuse("A wait");
        }
        boolean isDone = with(event -> completion().await(nanos));
        if (isDone && verdict != null) {
            verdict.deliver();
        }
        return isDone;
    }

    private Completion completion() {
        if (completion == null) {
            throw new IllegalStateException(
                    "This event is of a copy that was captured into a graph. Call the queue's mark after a replay.");
        }
        return completion;
    }
}
