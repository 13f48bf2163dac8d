package org.ferrule;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.ferrule.internal.jni.NativeDevice;
import org.ferrule.internal.life.Completion;

/** The limit on a device's memory, and what happens when an allocation finds no room. */
final class Allocations {
    private static final String LIMIT = "ferrule.memory.limit";
    /** The cleaner gets pauses that double up to this, to free arrays that were dropped unclosed. */
    private static final long LONGEST_PAUSE_MILLIS = 256;

    private Allocations() {}

    /** Returns the most bytes that a Device may hold which is opened now. */
    static long limit() {
        String mebibytes = System.getProperty(LIMIT, System.getenv().getOrDefault("FERRULE_MEMORY_LIMIT", ""))
                .strip();
        if (mebibytes.isEmpty()) {
            return NativeDevice.NO_LIMIT;
        } else if (!mebibytes.matches("[0-9]{1,12}")) {
            throw new IllegalArgumentException(
                    LIMIT + " is \"" + mebibytes + "\", but it must be a whole number of MiB, such as 4096.");
        }
        return Long.parseLong(mebibytes) << 20;
    }

    /**
     * Returns the handle that {@code attempt} makes. An attempt returns 0 if emptying the pools has left no room. The
     * memory may then be held by pending work on closed arrays, or by arrays that are unreachable.
     */
    static long withRoom(long device, long bytes, LongSupplier attempt) {
        Capture.refuse("An allocation");
        long handle = attempt.getAsLong();
        for (long millis = 0; handle == 0; millis = Math.max(1, 2 * millis)) {
            if (millis > LONGEST_PAUSE_MILLIS) {
                NativeDevice.failAllocation(device, bytes);
            } else if (millis == 1) {
                System.gc();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
            Completion.ofPending(device, Completion::await);
            handle = attempt.getAsLong();
        }
        return handle;
    }
}
