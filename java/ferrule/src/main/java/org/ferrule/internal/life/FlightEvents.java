package org.ferrule.internal.life;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** The classes of the events that {@link Flight} records. docs/profiling.md promises their names and fields. */
final class FlightEvents {
    @Category("Ferrule")
    private abstract static class Own extends Event implements Flight.Event {}

    @Name("org.ferrule.Compile")
    @Label("Compile")
    @Description("Kernels are compiled, taken from the cache, or loaded")
    static final class Compile extends Own {
        @Label("Device")
        String device = "";

        @Label("Source")
        String source = "";

        @Override
        public void finish(String device, String what, long bytes) {
            this.device = device;
            this.source = what;
            commit();
        }
    }

    @Name("org.ferrule.Copy")
    @Label("Copy")
    @Description("A blocking copy, with its wait for earlier work")
    @StackTrace(false)
    static final class Copy extends Own {
        @Label("Device")
        String device = "";

        @Label("Direction")
        String direction = "";

        @Label("Size")
        @DataAmount
        long bytes;

        @Override
        public void finish(String device, String what, long bytes) {
            this.device = device;
            this.direction = what;
            this.bytes = bytes;
            commit();
        }
    }

    @Name("org.ferrule.Wait")
    @Label("Wait")
    @Description("A thread is parked, because a device has kept it waiting for more than a millisecond")
    static final class Wait extends Own {
        @Override
        public void finish(String device, String what, long bytes) {
            commit();
        }
    }

    @Name("org.ferrule.Range")
    @Label("Range")
    @Description("A stretch of the program that Device.range has named")
    static final class Range extends Own {
        @Label("Device")
        String device = "";

        @Label("Name")
        String name = "";

        @Override
        public void finish(String device, String what, long bytes) {
            this.device = device;
            this.name = what;
            commit();
        }
    }

    private FlightEvents() {}

    static Flight.@Nullable Event begin(Flight.Kind kind) {
        Own event = switch (kind) {
            case COMPILE -> new Compile();
            case COPY -> new Copy();
            case WAIT -> new Wait();
            case RANGE -> new Range();
        };
        event.begin();
        return event.isEnabled() ? event : null;
    }
}
