package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.samples.NBody;

/** The time in a new JVM from an open device to the result of the n-body sample's first step, cold and cached. */
final class Starts {
    private static final int ROUNDS = 3;

    private Starts() {}

    /** Prints the microseconds that it took. */
    public static void main(String[] args) {
        try (Device device = Device.best()) {
            long start = System.nanoTime();
            NBody.simulate(device, NBody.cloud(100), 1);
            System.out.println((System.nanoTime() - start) / 1000);
        }
    }

    static void measure(Device device, Table table) {
        try (NewJvms jvms = new NewJvms(device)) {
            double[] millis =
                    Rounds.medians(ROUNDS, List.of(() -> jvms.cached(Starts.class), () -> jvms.cold(Starts.class)));
            table.add(Row.of(device, "first kernel, cached", "ms", millis[0]).plain(millis[1]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
