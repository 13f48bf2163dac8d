package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Program;
import org.ferrule.memory.HostBuffer;

/**
 * Arrays that all threads work on without a lock. No thread knows what they hold, but each piece of work leaves all
 * elements of an array equal, and no addition may be lost.
 */
public final class SharedArrays implements AutoCloseable {
    record Pair(int first, int second) {}

    private final Kernel add;
    private final DeviceArray<int[]> counter;
    private final AtomicInteger begun = new AtomicInteger();
    private final AtomicInteger issued = new AtomicInteger();
    /** Copies of the small one go through a queue, and those of the large one claim its range. */
    private final DeviceArray<int[]> small;

    private final DeviceArray<int[]> large;
    private final HostBuffer sevens;

    /** The program is one of {@link Kernels#common}. */
    public SharedArrays(Program common) {
        Device device = common.device();
        this.add = common.kernel("add");
        this.counter = device.allocate(int[].class, 1);
        this.small = device.allocate(int[].class, 64);
        this.large = device.allocate(int[].class, 20_000);
        this.sevens = device.allocatePinned(large.byteSize());
        sevens.put(0, filled((int) large.length(), 7));
    }

    void step(Random random, CommandQueue queue) {
        DeviceArray<int[]> array = random.nextBoolean() ? small : large;
        int value = random.nextInt();
        switch (random.nextInt(10)) {
            case 0 -> array.upload(filled((int) array.length(), value));
            case 1 -> array.fill(queue, value);
            case 2 -> array.as(Pair[].class).fill(queue, new Pair(value, value));
            case 3 ->
                array.uploadAsync(queue, sevens.slice(0, array.byteSize())).close();
            case 4 -> add.launch(queue, Grid.exactly(array.length()).inGroupsOf(1), array, value);
            case 5, 6 -> count(queue);
            case 7 -> checkCount();
            default -> checkEqual(array.download());
        }
    }

    /** All threads have ended. */
    @Override
    public void close() {
        assertEquals(issued.get(), counter.download()[0]);
        counter.close();
        small.close();
        large.close();
        sevens.close();
    }

    private void count(CommandQueue queue) {
        begun.incrementAndGet();
        add.launch(queue, Grid.exactly(1).inGroupsOf(1), counter, 1);
        issued.incrementAndGet();
    }

    private void checkCount() {
        int least = issued.get();
        int seen = counter.download()[0];
        assertTrue(least <= seen && seen <= begun.get(), () -> seen + " after " + least + " additions");
    }

    private static void checkEqual(int[] values) {
        assertTrue(Arrays.stream(values).allMatch(value -> value == values[0]), "a download saw half of some work");
    }

    private static int[] filled(int length, int value) {
        int[] values = new int[length];
        Arrays.fill(values, value);
        return values;
    }
}
