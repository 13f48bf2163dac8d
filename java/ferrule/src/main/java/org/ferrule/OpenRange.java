package org.ferrule;

import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.internal.jni.NativeProfile;
import org.ferrule.internal.life.Flight;
import org.jspecify.annotations.Nullable;

/** Tells a profile, Flight Recorder and NVTX of one range. */
final class OpenRange implements Device.Range {
    private static final boolean HAS_NVTX = NativeProfile.hasNvtx();

    private final Device device;
    private final String name;
    private final long start = System.nanoTime();
    private final Flight.@Nullable Event event = Flight.begin(Flight.Kind.RANGE);
    private final long nvtxRange;
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenRange(Device device, String name) {
        this.device = device;
        this.name = name;
        this.nvtxRange = HAS_NVTX ? NativeProfile.startNvtxRange(name) : 0;
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (HAS_NVTX) {
            NativeProfile.endNvtxRange(nvtxRange);
        }
        if (event != null) {
            event.finish(device.info().id(), name, 0);
        }
        Profiling profiling = device.profiling;
        if (profiling != null) {
            profiling.add(name, start);
        }
    }

    @Override
    public String toString() {
        return "Range " + name + " on " + device.info().id();
    }
}
