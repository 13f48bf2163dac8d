package org.ferrule.internal.life;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.ferrule.internal.jni.NativeQueue;

/**
 * Short pauses that end on time.
 *
 * <p>On Windows the JVM's timed waits end at a tick of the system's clock, which by default comes every 15.6 ms. There the
 * native library sleeps instead, on a high-resolution timer.
 */
final class Timers {
    /** How much too long one of the JVM's own timed waits can last. */
    static final long OVERSHOOT_NANOS =
            System.getProperty("os.name", "").startsWith("Windows") ? TimeUnit.MILLISECONDS.toNanos(16) : 0;

    private Timers() {}

    /** Pauses for up to about a millisecond. An unpark may end it early. */
    static void pause(long nanos) {
        if (OVERSHOOT_NANOS == 0) {
            LockSupport.parkNanos(nanos);
        } else {
            NativeQueue.sleep(nanos);
        }
    }
}
