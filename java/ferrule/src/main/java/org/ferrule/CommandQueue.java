package org.ferrule;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Failures;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A line of work for a device: a CUDA stream or an OpenCL command queue.
 *
 * <p>One queue runs its work in order, and different queues overlap. Work on one array runs in the order it was issued
 * on whichever queues, so they need no events for that. Two reads, and work on slices that do not overlap, do not wait
 * for each other. A kernel only reads an array if its parameter is {@code const}.
 */
public final class CommandQueue implements AutoCloseable {
    final Resource resource;
    private final Device device;
    private final boolean isDefault;
    /** It is made for the first launch of a kernel with checks. */
    private final AtomicReference<@Nullable FailureLog> failureLog = new AtomicReference<>();

    CommandQueue(Device device, long handle, boolean isDefault) {
        this.device = device;
        this.resource = Resource.of(
                this,
                handle,
                NativeQueue::free,
                device.resource,
                isDefault ? Resource.Kind.OTHER : Resource.Kind.QUEUE);
        this.isDefault = isDefault;
    }

    /** Returns the device whose queue this is. */
    public Device device() {
        return device;
    }

    /**
     * Waits until all work so far is done. If a Java kernel has failed, it throws that kernel's exception, unless the program
     * has seen it already.
     *
     * @throws org.ferrule.error.WaitInterruptedException if the thread is interrupted meanwhile
     */
    public void finish() {
        Capture.refuse("A wait");
        List<FailureLog> logs = device.failures.of(this);
        if (logs.isEmpty()) {
            awaitWork();
            return;
        }
        resource.checkOpen(this);
        long[] tickets = logs.stream().mapToLong(FailureLog::lastTicket).toArray();
        // Reading a log waits for its launches, so most of the time this is the only wait.
        logs.forEach(FailureLog::settle);
        awaitWork();
        Failures.throwUnseen(logs, tickets);
    }

    /** Like {@link #finish()}, but returns false if the time runs out first. The work goes on. */
    public boolean finish(Duration timeout) {
        try (DeviceEvent end = mark(false)) {
            return end.await(timeout);
        }
    }

    /** Returns an event that completes when all work so far is done. */
    public DeviceEvent mark() {
        return mark(true);
    }

    private DeviceEvent mark(boolean timed) {
        Capture.refuse(timed ? "An event" : "A wait");
        Verdict verdict = Verdict.of(this);
        return with(queue -> new DeviceEvent(device, NativeQueue.mark(queue, timed), verdict));
    }

    /** Holds this queue's later work back until an event of the same device completes. The caller does not wait. */
    public void waitFor(DeviceEvent event) {
        Objects.requireNonNull(event, "event");
        Capture.refuse("A wait");
        long queue = acquire();
        try {
            event.with(handle -> {
                NativeQueue.waitFor(queue, handle);
                return handle;
            });
        } finally {
            release();
        }
    }

    /**
     * Brings work that other code puts on this queue, through the C API, into the order of some arrays. That work runs
     * after what was issued on the arrays before this call, and before what is issued after the result is closed.
     * Until then their memory stays, even if they are closed.
     */
    public Borrow borrow(DeviceArray<?>... arrays) {
        Capture.refuse("Work that borrows a queue");
        return new Borrow(this, List.of(), List.of(arrays));
    }

    /**
     * Returns a graph of the work that this thread gives this queue during {@code work}. None of it runs before a replay.
     *
     * <pre>{@code
     * Graph step = queue.capture(() -> {
     *     blas.sgemv(CUBLAS_OP_N, n, n, 1f, matrix, n, x, 1, 0f, y, 1);
     *     activate.launch(queue, Grid.covering(n), y, x, n);
     * });
     * step.replay(queue);
     * }</pre>
     *
     * <p>A graph takes launches, fills, copies on the device, asynchronous copies from and to pinned buffers, and the calls
     * of a {@code CublasHandle}, {@code CufftPlan}, {@code SparseMatrix} or {@code CusolverHandle} on this queue. A {@link
     * PreparedLaunch} follows its {@code set}, and all other values stay as they were captured. Other threads are not affected, even if they use this queue.
     *
     * <p>What a replay could not repeat throws {@link IllegalStateException} inside {@code work}: a wait, an event, a
     * blocking copy, an allocation, {@link #borrow}, work on another queue, a replay, a library call that returns its
     * result, and cuRAND. The queue and the arrays stay usable.
     */
    public Graph capture(Runnable work) {
        Objects.requireNonNull(work, "work");
        resource.checkOpen(this);
        Capture.refuse("Capturing another graph");
        return Capture.run(new Recording(device), this, work);
    }

    /**
     * Refuses further work. What is queued goes on, and nothing waits for it here. Closing twice does nothing, and
     * neither does closing the default queue, which lasts as long as its device.
     */
    @Override
    public void close() {
        if (!isDefault) {
            resource.close();
        }
    }

    @Override
    public String toString() {
        return (isDefault ? "Default CommandQueue on " : "CommandQueue on ")
                + device.info().id();
    }

    /** Waits until all work so far is done, whether or not a Java kernel has failed. */
    void awaitWork() {
        long event = resource.with(this, NativeQueue::finishBriefly);
        if (event != 0) {
            Completion.park(event);
        }
    }

    /** Returns the log for a launch of a kernel that belongs to {@code owner}. */
    FailureLog failureLog(Device owner) {
        if (owner != device) {
            throw new IllegalArgumentException(this + " belongs to another Device than the kernel.");
        } else if (failureLog.get() == null) {
            failureLog.compareAndSet(null, LogMemory.newLog(device, false));
        }
        return Objects.requireNonNull(failureLog.get());
    }

    <T> T with(LongFunction<T> action) {
        return resource.with(this, action);
    }

    long acquire() {
        return resource.acquire(this);
    }

    /** Returns 0 for the default queue, which lasts as long as its device and needs no {@link #release}. */
    long acquireUnlessDefaultOf(Device held) {
        return this == held.defaultQueue() ? 0 : acquire();
    }

    void release() {
        resource.release();
    }

    /** A hold on some arrays, from {@link CommandQueue#borrow}. */
    public static final class Borrow implements AutoCloseable {
        private final CommandQueue queue;
        private final long handle;
        private final Regions regions;
        private final long touch;
        private final AtomicBoolean closed = new AtomicBoolean();

        Borrow(CommandQueue queue, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
            this.queue = queue;
            this.handle = queue.acquire();
            try {
                this.regions = new Regions(readOnly, written);
            } catch (RuntimeException e) {
                queue.release();
                throw e;
            }
            try {
                this.touch = NativeQueue.touch(handle, regions.words, regions.readOnlyCount);
                passOnFailures();
            } catch (RuntimeException e) {
                letGo();
                throw e;
            }
        }

        /** Puts later work on the arrays after all that the queue now holds. Closing twice does nothing. */
        @Override
        public void close() {
            if (closed.getAndSet(true)) {
                return;
            }
            try {
                boolean isDeviceOpen = !queue.device.resource.isClosed();
                NativeQueue.endTouch(handle, touch, isDeviceOpen);
                if (isDeviceOpen) {
                    passOnFailures();
                }
            } finally {
                letGo();
            }
        }

        private void passOnFailures() {
            if (queue.device.failures.isUsed()) {
                regions.flow().apply();
            }
        }

        private void letGo() {
            regions.close();
            queue.release();
        }
    }
}
