package org.ferrule.benchmarks;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Source;

/** What a profile says about a kernel, against two events around many launches of it with no profile running. */
final class Profiles {
    private static final int LAUNCHES = 50;
    private static final int ROUNDS = 5;
    private static final String SOURCE = """
            #include <ferrule.h>
            kernel void stir(global uint* state, int rounds) {
                uint x = *state | 1;
                for (int i = 0; i < rounds; i++) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; }
                *state = x;
            }""";

    private Profiles() {}

    static void measure(Device device, Table table) {
        Kernel stir = device.compile(Source.of(SOURCE)).kernel("stir");
        try (DeviceArray<int[]> state = device.upload(new int[] {1})) {
            double microsPerRound =
                    byEvents(device, launches(stir, state, 50_000)).getAsDouble() / 50_000;
            for (int micros : List.of(100, 1000)) {
                Runnable launches = launches(stir, state, (int) (micros / microsPerRound));
                try (Graph graph = device.queue().capture(launches)) {
                    String name = "profiled kernel of " + micros + " us";
                    add(device, name, launches, table);
                    add(device, name + ", in a graph", graph::replay, table);
                }
            }
        }
    }

    private static Runnable launches(Kernel stir, DeviceArray<int[]> state, int rounds) {
        stir.launch(Grid.exactly(1), state, rounds);
        return () -> {
            for (int i = 0; i < LAUNCHES; i++) {
                stir.launch(Grid.exactly(1), state, rounds);
            }
        };
    }

    private static void add(Device device, String name, Runnable work, Table table) {
        DoubleSupplier profiled =
                () -> (double) device.profile(work).rows().get(0).time().toNanos() / 1e3 / LAUNCHES;
        double[] micros = Rounds.medians(ROUNDS, List.of(profiled, byEvents(device, work)));
        table.add(Row.of(device, name, "us", micros[0]).limit(micros[1]));
    }

    private static DoubleSupplier byEvents(Device device, Runnable work) {
        return () -> {
            try (DeviceEvent start = device.queue().mark()) {
                work.run();
                try (DeviceEvent end = device.queue().mark()) {
                    return (double) end.timeSince(start).toNanos() / 1e3 / LAUNCHES;
                }
            }
        };
    }
}
