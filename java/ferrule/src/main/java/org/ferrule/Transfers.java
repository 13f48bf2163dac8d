package org.ferrule;

import java.util.List;
import java.util.Objects;
import org.ferrule.internal.Completion;
import org.ferrule.internal.Element;
import org.ferrule.internal.HostAccess;
import org.ferrule.internal.NativeArray;
import org.ferrule.internal.layout.Layout;
import org.ferrule.memory.HostBuffer;

/** Copies between the host and the whole of a {@link DeviceArray}. */
final class Transfers {
    /** After so many waits, other threads are adding work faster than this one gets its turn, so it insists. */
    private static final int POLITE_TRIES = 4;

    private interface Attempt {
        /** Returns 0 when the copy is done, and else an event to wait for. */
        long run(long array, boolean insist);
    }

    private Transfers() {}

    /** The Java array has the right type, and room from {@code start} on. */
    static void withArray(DeviceArray<?> array, boolean upload, Object host, int start) {
        if (array.layout() instanceof Layout.Scalar scalar) {
            withPrimitives(array, upload, scalar.element, host, start);
        } else if (upload) {
            RecordTransfers.upload(array, (Object[]) host, start);
        } else {
            RecordTransfers.download(array, (Object[]) host, start);
        }
    }

    private static void withPrimitives(DeviceArray<?> array, boolean upload, Element element, Object host, int start) {
        block(
                array,
                (handle, insist) -> NativeArray.transferArray(
                        handle,
                        array.offset(),
                        array.byteSize(),
                        upload,
                        insist,
                        host,
                        element.code(),
                        element.bytes(start)));
    }

    static void withBuffer(DeviceArray<?> array, boolean upload, HostBuffer buffer) {
        checkSize(array, buffer);
        boolean pinned = HostAccess.get().memoryOf(buffer).isPinnedBy(array.device().resource);
        try (HostAccess.Use use = HostAccess.get().use(buffer, !upload)) {
            block(
                    array,
                    (handle, insist) -> NativeArray.transferMemory(
                            handle, array.offset(), array.byteSize(), upload, insist, use.address(), pinned));
        }
    }

    static DeviceEvent start(CommandQueue queue, DeviceArray<?> array, boolean upload, HostBuffer buffer) {
        Device device = array.device();
        if (Objects.requireNonNull(queue, "queue").device() != device) {
            throw new IllegalArgumentException(array + " belongs to another Device than the " + queue + ".");
        }
        checkSize(array, buffer);
        HostCopy copy = new HostCopy(buffer, upload);
        if (!copy.isPinnedBy(device) && !device.info().sharesHostMemory()) {
            // The driver would block too, and copy at a fraction of the ring's speed.
            withBuffer(array, upload, buffer);
            return queue.mark();
        }
        DeviceArray.Work start = (stream, handle) ->
                NativeArray.startTransfer(stream, handle, array.offset(), array.byteSize(), upload, copy.address());
        return new DeviceEvent(device, HostCopy.enqueue(queue, List.of(copy), () -> array.enqueue(queue, start)), true);
    }

    static void checkSize(DeviceArray<?> array, HostBuffer buffer) {
        if (Objects.requireNonNull(buffer, "buffer").size() != array.byteSize()) {
            throw new IllegalArgumentException(
                    array + " has " + array.byteSize() + " bytes, unlike the " + buffer + ". Slice the larger one.");
        }
    }

    /** Long waits happen here, between native calls, so the host's side is not held while the thread is parked. */
    private static void block(DeviceArray<?> array, Attempt attempt) {
        long handle = array.acquire();
        try {
            long event;
            for (int tries = 0; (event = attempt.run(handle, tries >= POLITE_TRIES)) != 0; tries++) {
                Completion.park(event);
            }
        } finally {
            array.release();
        }
    }
}
