package org.ferrule;

import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Flight;
import org.ferrule.memory.HostBuffer;

/** Copies between the host and the whole of a {@link DeviceArray}. */
final class Transfers {
    static final String BLOCKING = "A blocking upload or download";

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
                upload,
                handle -> NativeArray.transferArray(
                        handle, array.offset(), array.byteSize(), upload, host, element.code(), element.bytes(start)));
    }

    static void withBuffer(DeviceArray<?> array, boolean upload, HostBuffer buffer) {
        checkSize(array, buffer);
        boolean pinned = HostAccess.get().memoryOf(buffer).isPinnedBy(array.device().resource);
        try (HostAccess.Use use = HostAccess.get().use(buffer, !upload)) {
            block(
                    array,
                    upload,
                    handle -> NativeArray.transferMemory(
                            handle, array.offset(), array.byteSize(), upload, use.address(), pinned));
        }
    }

    static DeviceEvent start(CommandQueue queue, DeviceArray<?> array, boolean upload, HostBuffer buffer) {
        Device device = array.device();
        if (Objects.requireNonNull(queue, "queue").device() != device) {
            throw new IllegalArgumentException(array + " belongs to another Device than the " + queue + ".");
        }
        checkSize(array, buffer);
        HostCopy copy = new HostCopy(buffer, upload);
        Capture capture = Capture.of(queue, "A copy");
        if (capture != null) {
            capture.recording.transfer(array, copy);
            return DeviceEvent.ofCapturedWork(device);
        }
        if (!copy.isPinnedBy(device) && !device.info().sharesHostMemory()) {
            // The driver would block too, and copy at a fraction of the ring's speed.
            withBuffer(array, upload, buffer);
            return queue.mark();
        }
        DeviceArray.Work start = (stream, handle) -> NativeArray.startTransfer(
                stream,
                handle,
                array.offset(),
                array.byteSize(),
                upload,
                copy.history(),
                copy.offset(),
                copy.address());
        Verdict verdict = Verdict.of(queue);
        long event = HostCopy.enqueue(device, List.of(copy), () -> {
            long started = array.enqueue(queue, start);
            if (device.failures.isUsed()) {
                copy.flowWith(array).apply();
            }
            return started;
        });
        return new DeviceEvent(device, event, verdict);
    }

    static void checkSize(DeviceArray<?> array, HostBuffer buffer) {
        if (Objects.requireNonNull(buffer, "buffer").size() != array.byteSize()) {
            throw new IllegalArgumentException(
                    array + " has " + array.byteSize() + " bytes, unlike the " + buffer + ". Slice the larger one.");
        }
    }

    /** {@code begin} takes the array's handle, and returns a transfer or 0. */
    static void block(DeviceArray<?> array, boolean upload, LongUnaryOperator begin) {
        Capture.refuse(BLOCKING);
        Flight.Event event = Flight.begin(Flight.Kind.COPY);
        long handle = array.acquire();
        try {
            if (!upload) {
                array.span.check();
            }
            Completion.finishTransfer(begin.applyAsLong(handle));
            if (upload) {
                array.span.clear();
            }
        } finally {
            array.release();
        }
        if (event != null) {
            event.finish(array.device().info().id(), upload ? "upload" : "download", array.byteSize());
        }
    }
}
