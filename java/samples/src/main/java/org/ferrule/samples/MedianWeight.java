package org.ferrule.samples;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Profile;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** {@code MedianWeight FILE TRACE.json}: finds the median magnitude of a file's floats, and shows where the device's time goes. */
public final class MedianWeight {
    private MedianWeight() {}

    public static void main(String[] args) throws IOException {
        try (Device device = Device.best()) {
            printMedian(device, read(device, Path.of(args[0])), Path.of(args[1]));
        }
    }

    private static DeviceArray<float[]> read(Device device, Path file) throws IOException {
        DeviceArray<float[]> weights = device.allocateUninitialized(float[].class, Files.size(file) / Float.BYTES);
        try (FileChannel channel = FileChannel.open(file)) {
            weights.upload(channel, 0);
        }
        return weights;
    }

    @SuppressWarnings("try") // A range does its job by being open.
    private static void printMedian(Device device, DeviceArray<float[]> x, Path trace) throws IOException {
        Parallel gpu = Parallel.on(device);
        Profile profile = device.profile(() -> {
            try (Device.Range range = device.range("one step")) {
                gpu.forEach(x.length(), i -> Work.elements(x)[i] = Math.abs(Work.elements(x)[i]));
                gpu.sort(x);
            }
        });
        System.out.println(profile);
        profile.writeTrace(trace);
        System.out.println(
                "Median " + x.slice(x.length() / 2, x.length() / 2 + 1).download()[0]);
    }
}
