package org.ferrule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;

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
     * Waits until all work so far is done.
     *
     * @throws org.ferrule.error.WaitInterruptedException if the thread is interrupted meanwhile
     */
    public void finish() {
        long event = resource.with(this, NativeQueue::finishBriefly);
        if (event != 0) {
            Completion.park(event);
        }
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
        return with(queue -> new DeviceEvent(device, NativeQueue.mark(queue, timed)));
    }

    /** Holds this queue's later work back until an event of the same device completes. The caller does not wait. */
    public void waitFor(DeviceEvent event) {
        Objects.requireNonNull(event, "event");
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
        return new Borrow(this, List.of(), List.of(arrays));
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
        private final List<DeviceArray<?>> held = new ArrayList<>();
        private final long[] regions;
        private final int readOnlyCount;
        private final AtomicBoolean closed = new AtomicBoolean();

        Borrow(CommandQueue queue, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
            List<DeviceArray<?>> arrays = new ArrayList<>(readOnly);
            arrays.addAll(written);
            this.queue = queue;
            this.readOnlyCount = readOnly.size();
            this.regions = new long[3 * arrays.size()];
            this.handle = queue.acquire();
            try {
                for (DeviceArray<?> array : arrays) {
                    int at = 3 * held.size();
                    regions[at] = array.acquire();
                    regions[at + 1] = array.offset();
                    regions[at + 2] = array.byteSize();
                    held.add(array);
                }
                NativeQueue.touch(handle, regions, readOnlyCount);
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
                if (!queue.device.resource.isClosed()) {
                    NativeQueue.touch(handle, regions, readOnlyCount);
                }
            } finally {
                letGo();
            }
        }

        private void letGo() {
            held.forEach(DeviceArray::release);
            queue.release();
        }
    }
}
