package org.ferrule.internal.life;

import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Gives events to Flight Recorder. The module {@code jdk.jfr} may be missing, and defining an event's class would start the
 * recorder, which takes a tenth of a second. So {@link FlightEvents} is loaded only once something else has started it.
 */
public final class Flight {
    /** What an event is about. */
    public enum Kind {
        COMPILE,
        COPY,
        WAIT,
        RANGE
    }

    /** An event that has begun. */
    public interface Event {
        /** Ends and records it. Each kind takes what it has fields for. */
        void finish(String device, String what, long bytes);
    }

    private static final boolean HAS_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Flight() {}

    /** Returns null unless a recording takes events of this kind. */
    public static @Nullable Event begin(Kind kind) {
        return HAS_RECORDER && FlightRecorder.isInitialized() ? FlightEvents.begin(kind) : null;
    }
}
