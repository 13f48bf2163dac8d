package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;

/** The time in a new JVM from a source to its first result with every cache empty, against the plain compiler and one launch. */
final class ColdCompiles {
    private static final int ROUNDS = 3;
    private static final int LENGTH = 256;

    /** What the kernel's arrays hold. */
    private enum Elements {
        FLOATS("floats"),
        DECLARED("declared struct"),
        OWN("own struct");

        final String label;

        Elements(String label) {
            this.label = label;
        }
    }

    record Cell(float value) {}

    private ColdCompiles() {}

    /** Takes the name of the elements, and whether to use the plain compiler. It prints the microseconds that it took. */
    public static void main(String[] args) {
        Elements elements = Elements.valueOf(args[0]);
        try (Device device = Device.best()) {
            String struct = "typedef struct { float value; } Cell;\n";
            String text = Baseline.kernel(device.info());
            if (elements != Elements.FLOATS) {
                text = text.replace("float*", "Cell*").replace("[i]", "[i].value");
            }
            if (Boolean.parseBoolean(args[1])) {
                try (Baseline baseline = new Baseline(device.info(), 8 * LENGTH, struct + text)) {
                    System.out.println(baseline.firstResultMicros());
                }
                return;
            }
            long start = System.nanoTime();
            Source source =
                    elements == Elements.DECLARED ? Source.of(text).declare(Cell.class) : Source.of(struct + text);
            Class<?> type = elements == Elements.FLOATS ? float[].class : Cell[].class;
            DeviceArray<?> x = device.allocateUninitialized(type, LENGTH);
            DeviceArray<?> y = device.allocateUninitialized(type, LENGTH);
            device.compile(source).kernel("scale").launch(Grid.covering(LENGTH), 2f, x, y, LENGTH);
            device.queue().finish();
            System.out.println((System.nanoTime() - start) / 1000);
        }
    }

    static void measure(Device device, Table table) {
        try (NewJvms jvms = new NewJvms(device)) {
            for (Elements elements : Elements.values()) {
                double[] millis = Rounds.medians(
                        ROUNDS,
                        List.of(
                                () -> jvms.cold(ColdCompiles.class, elements.name(), "false"),
                                () -> jvms.cold(ColdCompiles.class, elements.name(), "true")));
                table.add(Row.of(device, "cold compile, " + elements.label, "ms", millis[0])
                        .limit(millis[1]));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
