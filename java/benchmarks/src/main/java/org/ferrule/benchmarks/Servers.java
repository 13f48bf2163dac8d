package org.ferrule.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.DoubleSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Source;

/** What a server does: many threads, each with a queue and arrays of its own, beside as many native loops. */
final class Servers {
    private static final int ROUNDS = 11;
    private static final double LONG_KERNEL_MICROS = 400_000;

    /** What each thread does {@code count} times in a round, through Ferrule and in C. */
    private record Load(String name, int count, ObjIntConsumer<Client> own, ObjIntConsumer<Baseline.Client> inC) {}

    private static final List<Load> LOADS = List.of(
            new Load("launches", 4000, Client::launch, Baseline.Client::launch),
            new Load("requests", 1000, Client::request, Baseline.Client::request));

    private Servers() {}

    static void measure(Device device, Baseline baseline, Table table) {
        Kernel scale = device.compile(Source.of(Baseline.kernel(device.info()))).kernel("scale");
        for (int threads : new int[] {1, 2, 4, 8}) {
            if (threads <= Runtime.getRuntime().availableProcessors()) {
                onThreads(device, scale, baseline, threads, table);
            }
        }
        besideALongKernel(device, scale, table);
    }

    private static void onThreads(Device device, Kernel scale, Baseline baseline, int count, Table table) {
        List<Client> own =
                Stream.generate(() -> new Client(device, scale)).limit(count).toList();
        List<Baseline.Client> loops =
                Stream.generate(baseline::newClient).limit(count).toList();
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            String where = count == 1 ? " on 1 thread" : " on " + count + " threads";
            for (Load load : LOADS) {
                double[] rates = Rounds.medians(
                        ROUNDS,
                        List.of(rate(threads, own, load.count, load.own), rate(threads, loops, load.count, load.inC)));
                table.add(
                        Row.of(device, load.name + where, "k/s", rates[0] / 1e3).limit(rates[1] / 1e3));
            }
        } finally {
            threads.shutdown();
            own.forEach(Client::close);
            loops.forEach(Baseline.Client::close);
        }
    }

    /** Returns what measures how many operations all clients do in a second, when they start together. */
    private static <C> DoubleSupplier rate(
            ExecutorService threads, List<C> clients, int operations, ObjIntConsumer<C> work) {
        return () -> {
            Phaser ready = new Phaser(clients.size() + 1);
            CompletableFuture<?>[] all = clients.stream()
                    .map(client -> CompletableFuture.runAsync(
                            () -> {
                                ready.arriveAndAwaitAdvance();
                                work.accept(client, operations);
                            },
                            threads))
                    .toArray(CompletableFuture<?>[]::new);
            ready.arriveAndAwaitAdvance();
            long start = System.nanoTime();
            CompletableFuture.allOf(all).join();
            return 1e9 * operations * clients.size() / (double) (System.nanoTime() - start);
        };
    }

    /** The limit is the same request on an idle device. */
    private static void besideALongKernel(Device device, Kernel scale, Table table) {
        Kernel spin = device.compile(Source.of(spinKernel(device))).kernel("spin");
        try (Client client = new Client(device, scale);
                DeviceArray<int[]> state = device.allocate(int[].class, 1)) {
            int probe = 2_000_000;
            DoubleSupplier probeMicros = Rounds.micros(1, () -> {
                spin.launch(Grid.exactly(1), state, probe);
                device.queue().finish();
            });
            int rounds = (int) (probe * LONG_KERNEL_MICROS / Rounds.medians(3, List.of(probeMicros))[0]);
            DoubleSupplier request = Rounds.micros(1, () -> client.requestWithNewArrays(1));
            DoubleSupplier beside = () -> {
                spin.launch(Grid.exactly(1), state, rounds);
                try (DeviceEvent end = device.queue().mark()) {
                    double micros = request.getAsDouble();
                    end.await();
                    return micros;
                }
            };
            Rounds.medians(2000, List.of(request));
            double[] micros = Rounds.medians(5, List.of(beside, request));
            table.add(Row.of(device, "request beside 400 ms", "us", micros[0]).limit(micros[1]));
        }
    }

    private static String spinKernel(Device device) {
        String head = device.info().backend() == Backend.CUDA
                ? "extern \"C\" __global__ void spin(int* state, int rounds)"
                : "kernel void spin(global int* state, int rounds)";
        return head + """
                {
                    unsigned x = *state | 1;
                    for (int i = 0; i < rounds; i++) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; }
                    *state = x;
                }""";
    }
}
