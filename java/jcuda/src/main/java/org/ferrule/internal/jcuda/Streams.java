package org.ferrule.internal.jcuda;

import java.util.function.IntConsumer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.CUgraph;
import org.ferrule.cuda.CUstream;
import org.ferrule.internal.cuda.Lifetimes;
import org.ferrule.internal.dropin.Span;
import org.ferrule.internal.dropin.Transfers;
import org.ferrule.internal.jni.NativeDevice;
import org.jspecify.annotations.Nullable;

/** Java's memory and callbacks in a stream's order of work. The driver's streams and the runtime's are the same. */
public final class Streams {
    private Streams() {}

    public static long of(@Nullable NativePointerObject stream) {
        return Args.addressOf(stream);
    }

    /**
     * Prepares an asynchronous copy. A direct buffer, and a copy of an array that is read, are held until it is done. An
     * array that is written is waited for, as pageable memory is in C.
     */
    public static void enqueue(Args args, @Nullable NativePointerObject stream) {
        CUstream handle = new CUstream(of(stream));
        args.keeping((name, span, written) -> {
            CUgraph graph = Lifetimes.captureOf(handle);
            if (graph != null) {
                return Graphs.mirror(args, graph.address(), span, written);
            } else if (written) {
                args.await(() -> CU.ncuStreamSynchronize(handle.address()));
                return 0;
            }
            return args.keptCopy(name, span);
        });
        args.finish(() -> Lifetimes.untilDone(args.call, handle));
    }

    /** Moves a large Java array through the transfer engine after the stream's work, and returns whether it has. */
    public static boolean transfer(
            Args args, String name, Pointer host, long device, long bytes, long stream, boolean upload) {
        Span span = args.largeArray(name, host, bytes);
        if (span == null || Lifetimes.isCapturing(new CUstream(stream)) || CU.ncuStreamSynchronize(stream) != 0) {
            return false;
        }
        long context = args.size(CU::ncuCtxGetCurrent);
        int gpu = (int) args.size(CU::ncuCtxGetDevice);
        Transfers.Place place = new Transfers.Place("cuda", context, gpu);
        return context != 0 && Transfers.copy(place, () -> open(context, new CUdevice(gpu)), device, 0, span, upload);
    }

    /** For a call that may destroy a primary context. */
    public static void forgetContexts() {
        Transfers.forget("cuda", context -> true);
    }

    /** Returns the C function for a stream's callback, which gets the stream's status. */
    public static long callback(Args args, @Nullable Object function, IntConsumer call) {
        args.require("callback", function);
        return args.callback("CUstreamCallback", true, false, frame -> {
            call.accept((int) frame.get(1));
            return 0;
        });
    }

    /** Returns the C function for a host function. One that is captured lasts as long as its graph. */
    public static long hostFunction(
            Args args, @Nullable NativePointerObject stream, @Nullable Object function, Runnable call) {
        args.require("fn", function);
        CUstream handle = new CUstream(of(stream));
        args.finish(() -> Lifetimes.untilDone(args.call, handle));
        return Graphs.hostFunction(args, !Lifetimes.isCapturing(handle), call);
    }

    /** The engine retains a primary context, which other code in the process could else release under it. */
    private static long open(long context, CUdevice gpu) {
        int[] active = {0};
        CU.cuDevicePrimaryCtxGetState(gpu, null, active);
        if (active[0] != 0) {
            boolean isPrimary = CU.cuDevicePrimaryCtxRetain(gpu).address() == context;
            CU.cuDevicePrimaryCtxRelease(gpu);
            if (isPrimary) {
                return NativeDevice.open("cuda:" + gpu.address(), NativeDevice.NO_LIMIT);
            }
        }
        return NativeDevice.around("cuda", gpu.address(), context);
    }
}
