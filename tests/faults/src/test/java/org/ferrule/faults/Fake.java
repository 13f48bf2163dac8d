package org.ferrule.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.ferrule.memory.HostBuffer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The controls of the drivers in {@code driver/}. As an extension, it has each test leave them clean. */
@SuppressWarnings("restricted")
final class Fake implements AfterEachCallback {
    static final Path FILE = Path.of(System.getenv("FAKE_LIBRARY"));
    static final long FOREVER = Long.MAX_VALUE;

    static {
        System.load(FILE.toString());
    }

    /** Has {@code count} calls return a status, starting with the n-th from now. */
    static native void fail(long nth, long count, int status);

    /** Returns whether that has happened. */
    static native boolean hasFailed();

    /** While they are stalled, the devices do no work. */
    static native void stall(boolean stalled);

    /** Until {@code stall(false)}, no kernel ends. Other work runs, unless it follows a kernel. */
    static native void stallKernels();

    /** Until {@code stall(false)}, cuGraphLaunch does not return, as when a real driver's queue is full. */
    static native void blockReplays();

    static native boolean isReplayBlocked();

    /** Returns how many calls this thread has made to the drivers. */
    static native long callCount();

    /** Lets the CUDA devices allocate only this many bytes in all. A negative number takes the limit away. */
    static native void limitCudaMemory(long bytes);

    private static native int report(long to, int room);

    static void recover() {
        fail(0, 0, 0);
        stall(false);
        limitCudaMemory(-1);
    }

    /** Returns what a back end reports after a kernel has run out of bounds. */
    static int fault(DeviceInfo info) {
        return info.backend() == Backend.CUDA ? 700 : -36;
    }

    /** The compiler is the real one. */
    static Path nvrtc13() {
        String file = System.getenv().getOrDefault("FERRULE_NVRTC_LIBRARY", "");
        assumeTrue(file.endsWith(".13"), "it needs NVRTC 13 in FERRULE_NVRTC_LIBRARY, off the library path");
        return Path.of(file);
    }

    static Device open(String id) {
        return Device.open(Device.list().stream()
                .filter(it -> it.id().equals(id))
                .findAny()
                .orElseThrow());
    }

    /** Fails unless every handle has been released once, and none was used afterwards. */
    static void assertClean() {
        // Memory that a driver has mapped goes with the last window on it.
        for (long nanos = 100_000; nanos < 5e9 && !report().isEmpty(); nanos *= 2) {
            if (nanos > 200_000) {
                System.gc();
            }
            LockSupport.parkNanos(nanos);
        }
        assertEquals("", report());
    }

    /** Returns what was done wrong, and what is alive. */
    static String report() {
        try (HostBuffer text = HostBuffer.allocate(2000)) {
            byte[] bytes = new byte[report(text.address(), (int) text.size())];
            text.get(0, bytes);
            return new String(bytes, StandardCharsets.UTF_8);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        recover();
        assertClean();
    }
}
