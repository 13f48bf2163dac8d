package org.ferrule.internal.cuda;

import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUgraph;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.CUstreamCaptureStatus;
import org.ferrule.cuda.CUuserObjectRetain_flags;
import org.ferrule.cuda.CUuserObject_flags;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Hold;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.jni.Library;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** Finds out when CUDA is done with the memory and the callbacks that it keeps. */
public final class Lifetimes {
    private record Registration(long address) {}

    /** The ends of the ranges that cuMemHostRegister has pinned, by their starts. */
    private static final NavigableMap<Long, Long> REGISTERED = new ConcurrentSkipListMap<>();

    private Lifetimes() {}

    /**
     * Holds what is kept until the stream's work so far is done, or if that is being captured, with its graph. An event
     * would not delay the stream as a host function does, but could not be asked once its context is destroyed.
     */
    public static void untilDone(Call call, @Nullable CUstream stream) {
        if (call.keeps()) {
            CUgraph graph = captureOf(stream);
            if (graph != null) {
                withGraph(call, graph);
            } else {
                Hold hold = call.hold();
                orForGood(() -> CU.cuLaunchHostFunc(stream, hold::endLater));
            }
        }
    }

    /** Holds what is kept until the graph is gone, with all its copies and executables and their work. */
    public static void withGraph(Call call, CUgraph graph) {
        if (call.keeps()) {
            Hold hold = call.hold();
            orForGood(() -> CU.cuGraphRetainUserObject(
                    graph,
                    CU.cuUserObjectCreate(hold::endLater, 1, CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
                    1,
                    CUuserObjectRetain_flags.CU_GRAPH_USER_OBJECT_MOVE));
        }
    }

    public static boolean isCapturing(@Nullable CUstream stream) {
        return captureOf(stream) != null;
    }

    public static void whileRegistered(Call call, long address, long size) {
        REGISTERED.put(address, address + size);
        call.keepUntilEndOf(new Registration(address));
    }

    /** Such memory is held already, and unregistering it waits for the device. */
    public static boolean isRegistered(HostBuffer buffer) {
        Map.Entry<Long, Long> range = REGISTERED.floorEntry(buffer.address());
        return range != null && buffer.address() + buffer.size() <= range.getValue();
    }

    /** Returns the address to unregister. The buffer may have been closed, since the registration holds its memory. */
    public static long unregisters(Call call, HostBuffer buffer) {
        long address = HostAccess.get().memoryEvenIfClosed(buffer).address()
                + HostAccess.get().offsetOf(buffer);
        REGISTERED.remove(address);
        call.ends(new Registration(address));
        return address;
    }

    /** A stream that cannot be asked is left for the call itself to report. */
    public static @Nullable CUgraph captureOf(@Nullable CUstream stream) {
        try (Call call = Call.begin("cuStreamGetCaptureInfo")) {
            long state = call.out(Integer.BYTES);
            long graph = call.out(Long.BYTES);
            int status = CU.ncuStreamGetCaptureInfo_v2(stream == null ? 0 : stream.address(), state, 0, graph, 0, 0);
            boolean active = status == 0 && call.getInt(state) == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE;
            return active ? new CUgraph(call.getLong(graph)) : null;
        }
    }

    /** The user's call has succeeded, so this must not fail it. */
    private static void orForGood(Runnable arrangeEnd) {
        try {
            arrangeEnd.run();
        } catch (FerruleException e) {
            Library.LOG.log(Level.WARNING, "What a call passed to CUDA is held for good.", e);
        }
    }
}
