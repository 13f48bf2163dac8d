package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.memory.HostBuffer;

/**
 * Random work on arrays of one thread's own, beside a model of each in plain Java. The device, the program, some
 * queues and the {@link SharedArrays} are shared with other threads. It never waits on purpose, so only Ferrule's order keeps the results right.
 */
public final class Workload implements AutoCloseable {
    private static final int MOST_ARRAYS = 6;
    /** Large enough for a copy to take several chunks. */
    private static final int LONGEST = 1 << 19;

    /** A range of an array, and the model of the whole. */
    private static final class Part {
        final DeviceArray<int[]> array;
        final int[] model;
        final int from;
        final int length;

        Part(DeviceArray<int[]> array, int[] model, int from) {
            this.array = array;
            this.model = model;
            this.from = from;
            this.length = (int) array.length();
        }

        int[] expected() {
            return Arrays.copyOfRange(model, from, from + length);
        }

        void expect(int[] values) {
            System.arraycopy(values, 0, model, from, length);
        }
    }

    private final Device device;
    private final Program common;
    private final List<CommandQueue> shared;
    private final SharedArrays sharedArrays;
    private final Random random;
    private final List<Part> wholes = new ArrayList<>();
    private CommandQueue own;

    /** The program is one of {@link Kernels#common}. */
    public Workload(Program common, List<CommandQueue> shared, SharedArrays sharedArrays, long seed) {
        this.device = common.device();
        this.common = common;
        this.shared = shared;
        this.sharedArrays = sharedArrays;
        this.random = new Random(seed);
        this.own = device.newQueue();
    }

    public void step() {
        if (wholes.size() < 2 || (wholes.size() < MOST_ARRAYS && random.nextInt(10) == 0)) {
            int length = 1 + random.nextInt(random.nextInt(10) == 0 ? LONGEST : 2000);
            wholes.add(new Part(device.allocate(int[].class, length), new int[length], 0));
            return;
        }
        int index = random.nextInt(wholes.size());
        Part whole = wholes.get(index);
        Part other = wholes.get((index + 1) % wholes.size());
        int length = 1 + random.nextInt(whole.length);
        switch (random.nextInt(13)) {
            case 0 -> upload(part(whole, length));
            case 1 -> fill(part(whole, length));
            case 2, 3 -> add(part(whole, length));
            case 4, 5 -> copy(part(whole, Math.min(length, other.length)), part(other, Math.min(length, other.length)));
            case 6 -> throughPinnedMemory(part(whole, length));
            case 7 -> rarely(index);
            case 8, 9, 10 -> sharedArrays.step(random, queue());
            default -> check(part(whole, length));
        }
    }

    /** Checks every array, and closes all that this has made. */
    @Override
    public void close() {
        wholes.forEach(Workload::check);
        wholes.forEach(whole -> whole.array.close());
        own.close();
    }

    private void rarely(int index) {
        switch (random.nextInt(200) / (random.nextBoolean() ? 1 : 2)) {
            case 198 -> device.trim();
            case 199 -> useAnotherDevice();
            default -> retire(wholes.remove(index));
        }
    }

    /** Work on it may still be pending, whether it is closed or left to the collector. */
    private void retire(Part whole) {
        if (random.nextInt(8) != 0) {
            DeviceArray<int[]> view = whole.array.slice(0, 1);
            whole.array.close();
            assertThrows(IllegalStateException.class, view::download);
        }
        if (random.nextInt(4) == 0) {
            own.close();
            own = device.newQueue();
        }
    }

    private void useAnotherDevice() {
        try (Device another = Device.open(device.info())) {
            DeviceArray<int[]> foreign = another.upload(new int[] {7});
            assertThrows(
                    IllegalArgumentException.class, () -> common.kernel("add").launch(Grid.exactly(1), foreign, 1));
            assertEquals(7, foreign.download()[0]);
        }
    }

    private void upload(Part part) {
        int[] values = random.ints(part.length).toArray();
        part.array.upload(values);
        part.expect(values);
    }

    private void fill(Part part) {
        int value = random.nextInt();
        part.array.fill(queue(), value);
        Arrays.fill(part.model, part.from, part.from + part.length, value);
    }

    private void add(Part part) {
        int amount = random.nextInt(100);
        common.kernel("add").launch(queue(), grid(part), part.array, amount);
        part.expect(Arrays.stream(part.expected()).map(value -> value + amount).toArray());
    }

    private void copy(Part from, Part to) {
        if (random.nextBoolean()) {
            from.array.copyTo(queue(), to.array);
        } else {
            common.kernel("copy").launch(queue(), grid(from), from.array, to.array);
        }
        to.expect(from.expected());
    }

    private void throughPinnedMemory(Part part) {
        int[] values = new int[part.length];
        try (HostBuffer pinned = device.allocatePinned(part.array.byteSize())) {
            part.array.downloadAsync(queue(), pinned);
            pinned.get(0, values);
            assertArrayEquals(part.expected(), values);
            pinned.putInt(0, ++part.model[part.from]);
            part.array.uploadAsync(queue(), pinned);
        }
    }

    private static void check(Part part) {
        assertArrayEquals(part.expected(), part.array.download());
    }

    /** PoCL compiles a kernel anew for each size of group, so there is one. */
    private static Grid grid(Part part) {
        return Grid.exactly(part.length).inGroupsOf(1);
    }

    private Part part(Part whole, int length) {
        int step = Math.max(1, device.info().sliceAlignment() / Integer.BYTES);
        int from = random.nextInt(whole.length - length + 1) / step * step;
        return new Part(whole.array.slice(from, from + (long) length), whole.model, from);
    }

    private CommandQueue queue() {
        int choice = random.nextInt(shared.size() + 1);
        return choice < shared.size() ? shared.get(choice) : own;
    }
}
