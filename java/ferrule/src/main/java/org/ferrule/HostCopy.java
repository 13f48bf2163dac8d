package org.ferrule;

import java.util.List;
import java.util.function.LongSupplier;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.host.HostMemory;
import org.ferrule.memory.HostBuffer;

/** The host's side of an asynchronous copy. */
record HostCopy(HostBuffer buffer, boolean upload) {
    /** Runs {@code work}, which enqueues these copies, while their buffers are kept open. Returns what it returns. */
    static long enqueue(Device device, List<HostCopy> copies, LongSupplier work) {
        if (copies.isEmpty()) {
            return work.getAsLong();
        }
        int held = 0;
        try {
            for (HostCopy copy : copies) {
                copy.memory().acquire(copy.buffer);
                held++;
                copy.awaitOtherDevices(device);
            }
            return work.getAsLong();
        } finally {
            for (HostCopy copy : copies.subList(0, held)) {
                HostMemory memory = HostAccess.get().memoryEvenIfClosed(copy.buffer);
                // Work that has failed may have started some of the copies.
                memory.history().noteCopy();
                memory.release();
            }
        }
    }

    Flow flowWith(DeviceArray<?> array) {
        Span own = new Span(memory().history().marks(), offset(), offset() + buffer.size());
        return upload ? Flow.into(array.span, own) : Flow.into(own, array.span);
    }

    boolean isPinnedBy(Device device) {
        return memory().isPinnedBy(device.resource);
    }

    long address() {
        return memory().address() + offset();
    }

    /** Returns the engine's history of the buffer's memory. */
    long history() {
        return memory().history().handle();
    }

    /** Returns where the buffer starts in its memory. */
    long offset() {
        return HostAccess.get().offsetOf(buffer);
    }

    private HostMemory memory() {
        return HostAccess.get().memoryOf(buffer);
    }

    private void awaitOtherDevices(Device device) {
        long handle = device.resource.acquire(device);
        try {
            memory().history().awaitOtherDevices(handle, offset(), buffer.size(), !upload);
        } finally {
            device.resource.release();
        }
    }
}
