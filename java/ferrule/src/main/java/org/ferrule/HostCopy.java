package org.ferrule;

import java.util.List;
import java.util.function.LongSupplier;
import org.ferrule.internal.Completion;
import org.ferrule.internal.HostAccess;
import org.ferrule.internal.HostMemory;
import org.ferrule.memory.HostBuffer;

/** The host's side of an asynchronous copy. */
record HostCopy(HostBuffer buffer, boolean upload) {
    /** Enqueues work that makes some copies, in the order of their buffers. {@code work} returns a new event after it. */
    static Completion enqueue(CommandQueue queue, List<HostCopy> copies, LongSupplier work) {
        Device device = queue.device();
        List<HostMemory> memories = copies.stream().map(HostCopy::memory).toList();
        int held = 0;
        try {
            for (HostCopy copy : copies) {
                memories.get(held).acquire(copy.buffer);
                copy.follow(memories.get(held++), queue);
            }
            Completion completion = new Completion(work.getAsLong(), device.resource);
            // Before the uses end, so that a close which has come meanwhile finds the copies.
            for (int i = 0; i < copies.size(); i++) {
                HostCopy copy = copies.get(i);
                memories.get(i)
                        .pending()
                        .add(copy.offset(), copy.buffer.size(), !copy.upload, queue.resource, completion);
            }
            return completion;
        } finally {
            memories.subList(0, held).forEach(HostMemory::release);
        }
    }

    boolean isPinnedBy(Device device) {
        return memory().isPinnedBy(device.resource);
    }

    long address() {
        return memory().address() + offset();
    }

    private HostMemory memory() {
        return HostAccess.get().memoryOf(buffer);
    }

    private long offset() {
        return HostAccess.get().offsetOf(buffer);
    }

    private void follow(HostMemory memory, CommandQueue queue) {
        for (Completion earlier : memory.pending().before(offset(), buffer.size(), !upload)) {
            if (earlier.isOf(queue.device().resource)) {
                queue.waitFor(earlier, queue.device());
            } else {
                earlier.await();
            }
        }
    }
}
