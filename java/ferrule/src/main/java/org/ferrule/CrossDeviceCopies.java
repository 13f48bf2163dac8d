package org.ferrule;

import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Flight;

/** Copies between the arrays of two {@link Device}s. */
final class CrossDeviceCopies {
    private CrossDeviceCopies() {}

    /** The arrays have the same type and length. */
    static void copy(CommandQueue queue, DeviceArray<?> source, DeviceArray<?> target) {
        if (queue.device() != source.device() && queue.device() != target.device()) {
            throw new IllegalArgumentException(
                    "The " + queue + " belongs to neither the Device of " + source + " nor that of " + target + ".");
        } else if (!source.layout().hasSameBytesAs(target.layout())) {
            throw new IllegalArgumentException(
                    source + " cannot be copied to " + target
                            + ", because CUDA and OpenCL lay this record out differently. Download it, and upload the records.");
        }
        Capture.refuse("A copy between devices");
        long to = target.acquire();
        try {
            // A device knows nothing of the failures on another one, so they are not passed on, but thrown here.
            source.span.check();
            source.enqueue(queue, (stream, from) -> {
                if (!NativeArray.copyDirectly(stream, from, source.offset(), to, target.offset(), source.byteSize())) {
                    copyThroughHost(source, from, target, to);
                }
                return 0;
            });
            target.span.clear();
        } finally {
            target.release();
        }
    }

    private static void copyThroughHost(DeviceArray<?> source, long from, DeviceArray<?> target, long to) {
        Flight.Event event = Flight.begin(Flight.Kind.COPY);
        Completion.finishTransfer(
                NativeArray.transferBetween(from, source.offset(), to, target.offset(), source.byteSize()));
        if (event != null) {
            event.finish(
                    source.device().info().id(), "to " + target.device().info().id(), source.byteSize());
        }
    }
}
