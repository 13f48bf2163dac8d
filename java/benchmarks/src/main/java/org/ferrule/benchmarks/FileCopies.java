package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** A file in the page cache on its way to a device, against a copy from pinned memory. */
final class FileCopies {
    private static final long MOST_BYTES = 4L << 30;
    private static final Path STATUS = Path.of("/proc/self/status");

    private FileCopies() {}

    static void measure(Device device, Baseline baseline, Table table) {
        long bytes = Math.min(MOST_BYTES, Long.highestOneBit(device.info().maxAllocation() / 2));
        try (DeviceArray<int[]> array = device.allocate(int[].class, bytes / Integer.BYTES);
                FileChannel file = FileChannel.open(
                        Files.createTempFile("ferrule-", ".bin"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE)) {
            Parallel gpu = Parallel.on(device);
            gpu.forEach(array.length(), i -> Work.elements(array)[i] = i);
            array.download(file, 0);
            file.force(false);
            array.fill(-1);
            device.queue().finish();
            baseline.copyPinned(baseline.bytes, true);
            double before = residentMib();
            double[] micros = Rounds.medians(
                    3,
                    List.of(
                            Rounds.micros(1, () -> upload(array, file)),
                            Rounds.micros(1, () -> baseline.copyPinned(baseline.bytes, true))));
            double growth = residentMib() - before;
            if (gpu.count(array.length(), i -> Work.elements(array)[i] != i) > 0) {
                throw new IllegalStateException("The file did not arrive whole in " + array + ".");
            }
            String name = "file of " + (bytes >> 20) + " MiB";
            table.add(Row.of(device, name, "GB/s", (double) bytes / 1e3 / micros[0])
                    .limit((double) baseline.bytes / 1e3 / micros[1]));
            table.add(Row.of(device, name + ", growth of the process", "MiB", growth));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void upload(DeviceArray<?> array, FileChannel file) {
        try {
            array.upload(file, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns NaN on another system than Linux. */
    private static double residentMib() throws IOException {
        return (Files.exists(STATUS) ? Files.readAllLines(STATUS) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("VmRSS:"))
                        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
                        .findAny()
                        .orElse(Double.NaN);
    }
}
