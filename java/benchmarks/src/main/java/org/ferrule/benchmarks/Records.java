package org.ferrule.benchmarks;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float4;
import org.ferrule.memory.HostBuffer;

/** Copies a million records of 32 bytes each way, against loops that convert them in a direct buffer which they keep. */
final class Records {
    private static final int COUNT = 1_000_000;
    private static final int SIZE = 32;
    private static final int ROUNDS = 21;

    record Particle(Float4 position, double charge, float mass, int id) {}

    private Records() {}

    static void measure(Device device, Table table) {
        Particle[] particles = new Particle[COUNT];
        Arrays.setAll(particles, i -> new Particle(new Float4(i, 1, 2, 3), i, 1, i));
        try (DeviceArray<Particle[]> array = device.allocate(Particle[].class, COUNT);
                HostBuffer memory = HostBuffer.allocate((long) COUNT * SIZE)) {
            ByteBuffer bytes = memory.asByteBuffer();
            compare(device, "upload", table, () -> array.upload(particles), () -> {
                write(particles, bytes);
                array.upload(memory);
            });
            compare(device, "download", table, () -> array.download(particles), () -> {
                array.download(memory);
                read(particles, bytes);
            });
        }
    }

    private static void compare(Device device, String direction, Table table, Runnable own, Runnable byHand) {
        double[] millis = Rounds.medians(ROUNDS, List.of(Rounds.micros(1000, own), Rounds.micros(1000, byHand)));
        table.add(Row.of(device, direction + " 1M records", "ms", millis[0]).plain(millis[1]));
    }

    private static void write(Particle[] particles, ByteBuffer bytes) {
        for (int i = 0; i < particles.length; i++) {
            Particle it = particles[i];
            int at = i * SIZE;
            bytes.putFloat(at, it.position.x()).putFloat(at + 4, it.position.y());
            bytes.putFloat(at + 8, it.position.z()).putFloat(at + 12, it.position.w());
            bytes.putDouble(at + 16, it.charge).putFloat(at + 24, it.mass).putInt(at + 28, it.id);
        }
    }

    private static void read(Particle[] particles, ByteBuffer bytes) {
        for (int i = 0; i < particles.length; i++) {
            int at = i * SIZE;
            Float4 position = new Float4(
                    bytes.getFloat(at), bytes.getFloat(at + 4), bytes.getFloat(at + 8), bytes.getFloat(at + 12));
            particles[i] =
                    new Particle(position, bytes.getDouble(at + 16), bytes.getFloat(at + 24), bytes.getInt(at + 28));
        }
    }
}
