package org.ferrule.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import org.ferrule.Device;
import org.ferrule.Kernel;
import org.ferrule.Source;

/** Small round trips on one thread, each beside a native loop and the peers. */
final class Requests {
    private static final int BATCH = 200;
    private static final int WARM_UP_BATCHES = 100;
    private static final int ROUNDS = 61;

    /** A peer that can make a round trip. */
    interface Requester {
        /** Uploads {@code input} unless it is empty, launches, and downloads {@code output}, {@code count} times. */
        void request(int count, float[] input, float[] output);
    }

    private final Device device;
    private final List<Peer> peers;
    private final Table table;

    private Requests(Device device, List<Peer> peers, Table table) {
        this.device = device;
        this.peers = peers.stream().filter(Requester.class::isInstance).toList();
        this.table = table;
    }

    static void measure(Device device, Baseline baseline, List<Peer> peers, Table table) {
        Kernel scale = device.compile(Source.of(Baseline.kernel(device.info()))).kernel("scale");
        Requests it = new Requests(device, peers, table);
        float[] input = Client.ones();
        float[] output = new float[Client.LENGTH];
        try (Client own = new Client(device, scale);
                Baseline.Client inC = baseline.newClient()) {
            it.compare("request", own::request, inC::request, input, output);
            it.compare("request with new arrays", own::requestWithNewArrays, inC::request, input, output);
            it.compare(
                    "launch, then read one float", own::launchAndRead, inC::launchAndRead, new float[0], new float[1]);
        }
    }

    private void compare(String work, IntConsumer own, IntConsumer inC, float[] input, float[] output) {
        List<IntConsumer> rivals = new ArrayList<>(List.of(own, inC));
        for (Peer peer : peers) {
            rivals.add(count -> {
                output[output.length - 1] = 0;
                ((Requester) peer).request(count, input, output);
                Client.check(output[output.length - 1]);
            });
        }
        own.accept(WARM_UP_BATCHES * BATCH);
        List<DoubleSupplier> timed = rivals.stream()
                .map(rival -> Rounds.micros(BATCH, () -> rival.accept(BATCH)))
                .toList();
        double[] micros = Rounds.medians(ROUNDS, timed);
        Map<String, Double> others = new LinkedHashMap<>();
        peers.forEach(peer -> others.put(peer.name, micros[2 + others.size()]));
        table.add(Row.of(device, work, "us", micros[0]).limit(micros[1]).peers(others));
    }
}
