package org.ferrule.benchmarks;

import java.util.Arrays;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;

/** One thread's queue and arrays. Its methods do through Ferrule what those of a {@link Baseline.Client} do in C. */
final class Client implements AutoCloseable {
    static final int LENGTH = 256;
    private static final Grid GRID = Grid.covering(LENGTH);

    private final Kernel scale;
    private final CommandQueue queue;
    private final DeviceArray<float[]> x;
    private final DeviceArray<float[]> y;
    private final float[] input = ones();
    private final float[] output = new float[LENGTH];

    Client(Device device, Kernel scale) {
        this.scale = scale;
        this.queue = device.newQueue();
        this.x = device.upload(input);
        this.y = device.allocate(float[].class, LENGTH);
    }

    /** Returns the input of a request. */
    static float[] ones() {
        float[] ones = new float[LENGTH];
        Arrays.fill(ones, 1);
        return ones;
    }

    static void check(float result) {
        if (result != 2) {
            throw new IllegalStateException("A request gave " + result + ".");
        }
    }

    void launch(int count) {
        for (int i = 0; i < count; i++) {
            scale.launch(queue, GRID, 2f, x, y, LENGTH - 1 + i % 2);
        }
        queue.finish();
    }

    void launchAndRead(int count) {
        for (int i = 0; i < count; i++) {
            scale.launch(queue, GRID, 2f, x, y, LENGTH);
            y.download(0, output, 0, 1);
            check(output[0]);
        }
    }

    void request(int count) {
        for (int i = 0; i < count; i++) {
            x.upload(input);
            scale.launch(queue, GRID, 2f, x, y, LENGTH);
            check(y.download(output)[LENGTH - 1]);
        }
    }

    void requestWithNewArrays(int count) {
        for (int i = 0; i < count; i++) {
            try (DeviceArray<float[]> in = queue.device().upload(input);
                    DeviceArray<float[]> out = queue.device().allocate(float[].class, LENGTH)) {
                scale.launch(queue, GRID, 2f, in, out, LENGTH);
                check(out.download(output)[LENGTH - 1]);
            }
        }
    }

    @Override
    public void close() {
        x.close();
        y.close();
        queue.close();
    }
}
