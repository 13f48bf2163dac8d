package org.ferrule.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;

/** The bandwidth of a {@code float[]} to and from a device. */
final class Copies {
    /** A timing repeats a small copy until it has moved about this much, or made so many. */
    private static final long BYTES_PER_TIMING = 64 << 20;

    private static final long COPIES_PER_TIMING = 500;
    /** Beyond this the peers are left out: they take long, and do no better. */
    private static final long LARGEST_FOR_PEERS = 256 << 20;

    private Copies() {}

    /** Returns those up to a size that the device and the heap have room for, smallest first. */
    static long[] sizes(DeviceInfo device, long largest) {
        long most = Math.min(
                largest, Math.min(device.maxAllocation(), Runtime.getRuntime().maxMemory() / 5 * 4));
        return LongStream.of(12, 14, 16, 18, 20, 22, 24, 25, 28, 30, 32)
                .map(bits -> 1L << bits)
                .filter(size -> size <= most)
                .toArray();
    }

    static void measure(Device device, Baseline baseline, List<Peer> all, long bytes, Table table) {
        List<Peer> peers = bytes <= LARGEST_FOR_PEERS ? all : List.of();
        float[] data = new float[(int) (bytes / Float.BYTES)];
        // On a device that shares the host's memory, a copy competes with one between two Java arrays.
        boolean withArraycopy = device.info().sharesHostMemory() && bytes <= LARGEST_FOR_PEERS;
        float[] other = new float[withArraycopy ? data.length : 0];
        try (DeviceArray<float[]> array = device.upload(data)) {
            check(array, data);
            for (boolean upload : new boolean[] {true, false}) {
                // An upload is timed until it has arrived, and only one from pinned memory always waits for that.
                Runnable arrive = upload ? baseline::awaitUploads : () -> {};
                Runnable own =
                        upload ? both(() -> array.upload(data), device.queue()::finish) : () -> array.download(data);
                List<DoubleSupplier> rivals = new ArrayList<>(List.of(
                        rate(bytes, own),
                        rate(bytes, () -> baseline.copyPinned(bytes, upload)),
                        rate(bytes, both(() -> baseline.copyPlain(data, upload), arrive))));
                List<String> names = new ArrayList<>();
                if (withArraycopy) {
                    names.add("System.arraycopy");
                    rivals.add(rate(bytes, () -> System.arraycopy(data, 0, other, 0, data.length)));
                }
                for (Peer peer : peers) {
                    names.addAll(List.of(peer.name, peer.name));
                    rivals.add(rate(bytes, both(() -> peer.copy(data, upload), arrive)));
                    rivals.add(rate(bytes, () -> peer.stage(data, upload)));
                }
                double[] rates = Rounds.medians(bytes >= 1 << 30 ? 5 : 11, rivals);
                Map<String, Double> best = new LinkedHashMap<>();
                for (int i = 3; i < rates.length; i++) {
                    best.merge(names.get(i - 3), rates[i], Math::max);
                }
                table.add(Row.of(device, (upload ? "upload " : "download ") + spell(bytes), "GB/s", rates[0])
                        .limit(rates[1])
                        .plain(rates[2])
                        .peers(best));
            }
        }
    }

    private static Runnable both(Runnable first, Runnable second) {
        return () -> {
            first.run();
            second.run();
        };
    }

    static String spell(long bytes) {
        int unit = Long.numberOfTrailingZeros(bytes) / 10;
        return (bytes >> (10 * unit)) + " " + " KMG".charAt(unit) + "iB";
    }

    /** It leaves the same numbers on both sides, of which no two pages are alike. */
    private static void check(DeviceArray<float[]> array, float[] data) {
        for (int i = 0; i < data.length; i++) {
            data[i] = (float) ((i + (i >> 24)) & 0xff_ffff);
        }
        array.upload(data);
        Arrays.fill(data, -1);
        array.download(data);
        for (int i = 0; i < data.length; i++) {
            if (data[i] != (float) ((i + (i >> 24)) & 0xff_ffff)) {
                throw new IllegalStateException("Element " + i + " of " + array + " came back wrong.");
            }
        }
    }

    /** In GB/s. */
    private static DoubleSupplier rate(long bytes, Runnable copy) {
        int count = (int) Math.max(1, Math.min(BYTES_PER_TIMING / bytes, COPIES_PER_TIMING));
        DoubleSupplier micros = Rounds.microsEach(count, copy);
        return () -> (double) bytes / 1e3 / micros.getAsDouble();
    }
}
