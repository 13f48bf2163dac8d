package org.ferrule.samples;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Source;
import org.ferrule.memory.HostBuffer;

/**
 * Passes more data through a kernel than the device holds at a time. While one batch goes up, another is computed and a
 * third comes back. No events are needed: each batch has a queue, and its buffer's accessors wait for its copies.
 */
public final class Streaming {
    private static final int LANES = 4;

    private record Lane(CommandQueue queue, HostBuffer pinned, DeviceArray<float[]> values) {
        Lane(Device device, int length) {
            this(
                    device.newQueue(),
                    device.allocatePinned(4L * length),
                    device.allocateUninitialized(float[].class, length));
        }

        void close() {
            queue.close();
            pinned.close();
            values.close();
        }
    }

    private Streaming() {}

    public static void main(String[] args) {
        float[] data = new float[100_000_000];
        for (int i = 0; i < data.length; i++) {
            data[i] = (float) (i % 1000) / 500;
        }
        try (Device device = Device.best()) {
            soften(device, data, 4 << 20);
        }
        System.out.printf(Locale.ROOT, "tanh(1) is %.6f, and %.6f in Java.%n", data[data.length - 500], Math.tanh(1));
    }

    /** Replaces each number by its hyperbolic tangent, with so many in a batch. */
    public static void soften(Device device, float[] data, int batch) {
        Kernel soften =
                device.compile(Source.resource(Streaming.class, "soften")).kernel("soften");
        List<Lane> lanes =
                Stream.generate(() -> new Lane(device, batch)).limit(LANES).toList();
        long round = (long) LANES * batch;
        for (long start = 0; start < data.length + round; start += batch) {
            Lane lane = lanes.get((int) (start / batch % LANES));
            if (start >= round) {
                lane.pinned.get(0, data, (int) (start - round), (int) Math.min(batch, data.length - (start - round)));
            }
            if (start < data.length) {
                int length = (int) Math.min(batch, data.length - start);
                lane.pinned.put(0, data, (int) start, length);
                lane.values.uploadAsync(lane.queue, lane.pinned);
                soften.launch(lane.queue, Grid.covering(length), lane.values, length);
                lane.values.downloadAsync(lane.queue, lane.pinned);
            }
        }
        lanes.forEach(Lane::close);
    }
}
