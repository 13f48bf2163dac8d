package org.ferrule.internal.interop;

import java.util.List;
import java.util.function.Supplier;
import org.ferrule.DeviceArray;
import org.ferrule.internal.life.Resource;

/** The capture that the calling thread has in progress, as a library's handle sees it. */
public interface CapturedWork {
    /** Makes an array outside the capture, for captured work to use. It is closed with the graph. */
    <A> DeviceArray<A> scratch(Supplier<DeviceArray<A>> make);

    /** Keeps a library's handle reachable, and has replays refused once it is closed. */
    void require(Object owner, Resource resource);

    /** Returns a CUDA stream whose work goes into the graph, until {@link #endCall}. */
    long beginCall();

    /** Takes what a profile calls the work on that stream, and the arrays that it uses. */
    void endCall(String name, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written);
}
