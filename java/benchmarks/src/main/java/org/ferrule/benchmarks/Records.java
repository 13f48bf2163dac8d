package org.ferrule.benchmarks;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float4;
import org.ferrule.memory.HostBuffer;

/** Uploads a million records of 32 bytes, against a loop that writes them into a direct buffer which it keeps. */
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
            DoubleSupplier byHand = timed(() -> {
                write(particles, bytes);
                array.upload(memory);
            });
            double[] micros = Rounds.medians(ROUNDS, List.of(timed(() -> array.upload(particles)), byHand));
            table.time(device, "upload 1M records", micros[0], micros[1]);
        }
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

    private static DoubleSupplier timed(Runnable work) {
        return () -> {
            long start = System.nanoTime();
            work.run();
            return (System.nanoTime() - start) / 1e3;
        };
    }
}
