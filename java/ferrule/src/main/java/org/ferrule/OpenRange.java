package org.ferrule;

import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.internal.jni.NativeProfile;
import org.ferrule.internal.life.Flight;
import org.jspecify.annotations.Nullable;

/** Tells a profile, Flight Recorder and NVTX of one range. */
final class OpenRange implements Device.Range {
    /** It is asked for the first range, when a device shows that the native library has loaded. */
    private static final class Nvtx {
        static final boolean IS_PRESENT = NativeProfile.hasNvtx();
    }

    private final Device device;
    private final String name;
    private final long start = System.nanoTime();
    private final Flight.@Nullable Event event = Flight.begin(Flight.Kind.RANGE);
    private final long nvtxRange;
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenRange(Device device, String name) {
        this.device = device;
        this.name = name;
        this.nvtxRange = Nvtx.IS_PRESENT ? NativeProfile.startNvtxRange(name) : 0;
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (Nvtx.IS_PRESENT) {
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
