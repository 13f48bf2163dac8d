package org.jocl;

import static org.ferrule.opencl.CL.*;
import static org.jocl.Args.addressOf;

import org.ferrule.internal.dropin.Span;
import org.ferrule.internal.dropin.Transfers;
import org.ferrule.internal.jni.NativeDevice;
import org.jspecify.annotations.Nullable;

/** Reads and writes of a buffer. Those of a large Java array go through the transfer engine. */
final class Copies {
    private Copies() {}

    static int clEnqueueReadBuffer(
            Args args,
            @Nullable cl_command_queue queue,
            @Nullable cl_mem buffer,
            boolean blocking,
            long offset,
            long size,
            @Nullable Pointer host,
            int waits,
            cl_event @Nullable [] waitList,
            @Nullable cl_event event) {
        return new Copy(args, addressOf(queue), addressOf(buffer), offset, false)
                .run(blocking, size, host, waits, waitList, event);
    }

    static int clEnqueueWriteBuffer(
            Args args,
            @Nullable cl_command_queue queue,
            @Nullable cl_mem buffer,
            boolean blocking,
            long offset,
            long size,
            @Nullable Pointer host,
            int waits,
            cl_event @Nullable [] waitList,
            @Nullable cl_event event) {
        return new Copy(args, addressOf(queue), addressOf(buffer), offset, true)
                .run(blocking, size, host, waits, waitList, event);
    }

    private record Copy(Args args, long queue, long buffer, long offset, boolean upload) {
        int run(
                boolean blocking,
                long size,
                @Nullable Pointer host,
                int waits,
                cl_event @Nullable [] waitList,
                @Nullable cl_event event) {
            args.unless(blocking);
            long events = args.events(waits, waitList);
            Span span = blocking && host != null ? args.largeArray("ptr", host, size) : null;
            boolean copied = span != null && throughEngine(span, waits, events, event != null);
            if (copied && event == null) {
                return 0;
            }
            // For an event of the right command, the driver copies the first byte once more.
            long bytes = copied ? 1 : size;
            long address = host == null ? 0 : args.pointer("ptr", host, bytes, !upload);
            int block = blocking ? 1 : 0;
            return upload
                    ? nclEnqueueWriteBuffer(
                            queue, buffer, block, offset, bytes, address, waits, events, args.event(event))
                    : nclEnqueueReadBuffer(
                            queue, buffer, block, offset, bytes, address, waits, events, args.event(event));
        }

        /** It leaves to the driver what may overtake other work, and what the program may time by its event. */
        private boolean throughEngine(Span span, int waits, long events, boolean hasEvent) {
            long unfit = CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | (hasEvent ? CL.CL_QUEUE_PROFILING_ENABLE : 0);
            long context = ask(CL.CL_QUEUE_CONTEXT);
            long device = ask(CL.CL_QUEUE_DEVICE);
            return context != 0
                    && buffer != 0
                    && offset >= 0
                    && (ask(CL.CL_QUEUE_PROPERTIES) & unfit) == 0
                    && nclFinish(queue) == 0
                    && (waits == 0 ? events == 0 : nclWaitForEvents(waits, events) == 0)
                    && Transfers.copy(
                            new Transfers.Place("opencl", context, device),
                            () -> NativeDevice.around("opencl", device, context),
                            buffer,
                            offset,
                            span,
                            upload);
        }

        private long ask(int name) {
            return args.size(answer -> nclGetCommandQueueInfo(queue, name, Long.BYTES, answer, 0));
        }
    }
}
