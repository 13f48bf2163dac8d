package org.ferrule.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;

/** The bandwidth of a {@code float[]} to and from a device. */
final class Copies {
    static final long[] SIZES = {4 << 10, 64 << 10, 1 << 20, 4 << 20, 32 << 20, 512 << 20};

    private static final int ROUNDS = 11;
    /** A timing repeats a small copy until it has moved about this much, or made so many. */
    private static final long BYTES_PER_TIMING = 128 << 20;

    private static final long COPIES_PER_TIMING = 1000;

    private Copies() {}

    static void measure(Device device, Baseline baseline, long bytes, Table table) {
        float[] data = new float[(int) (bytes / Float.BYTES)];
        SplittableRandom random = new SplittableRandom(bytes);
        for (int i = 0; i < data.length; i++) {
            data[i] = random.nextFloat();
        }
        float[] target = new float[data.length];
        try (DeviceArray<float[]> array = device.upload(data)) {
            for (boolean upload : new boolean[] {true, false}) {
                double[] rates = Rounds.medians(
                        ROUNDS,
                        List.of(
                                rate(bytes, upload ? () -> array.upload(data) : () -> array.download(target)),
                                rate(bytes, () -> baseline.copyPinned(bytes, upload)),
                                rate(bytes, () -> baseline.copyPlain(upload ? data : target, upload))));
                String size = bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
                table.rate(device, (upload ? "upload " : "download ") + size, rates[0], rates[1], rates[2]);
            }
            Arrays.fill(target, -1);
            if (!Arrays.equals(data, array.download(target))) {
                throw new IllegalStateException("The copies of " + bytes + " bytes on " + device + " were wrong.");
            }
        }
    }

    /** In GB/s. */
    private static DoubleSupplier rate(long bytes, Runnable copy) {
        long count = Math.max(1, Math.min(BYTES_PER_TIMING / bytes, COPIES_PER_TIMING));
        return () -> {
            long start = System.nanoTime();
            for (long i = 0; i < count; i++) {
                copy.run();
            }
            return (double) bytes * (double) count / (double) (System.nanoTime() - start);
        };
    }
}
