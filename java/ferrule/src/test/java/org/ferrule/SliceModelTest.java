package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ferrule.memory.HostBuffer;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLMem;
import org.ferrule.opencl.CLMemInfo;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** Random work on overlapping slices of two arrays, on three queues and in graphs, beside a model in plain Java. */
class SliceModelTest {
    private static final int SEEDS = Integer.getInteger("tests.seeds", 4);
    private static final int STEPS = 1200;
    /** Enough for many more different slices than the engine keeps, and for downloads that are mapped. */
    private static final int BLOCKS = 160;

    private static final String KERNELS = """
            KERNEL add(GLOBAL int* values, int amount) { values[X] += amount; }
            KERNEL sum(GLOBAL const int* a, GLOBAL const int* b, GLOBAL const int* c, GLOBAL int* to) {
                to[X] = a[X] + b[X] + c[X];
            }""";

    @OnEveryDevice
    void overlappingSlicesQueuesAndGraphsMatchAJavaModel(Device device) {
        Program kernels = Kernels.compile(device, KERNELS);
        for (int seed = 0; seed < SEEDS; seed++) {
            new Trial(kernels, seed).run();
        }
    }

    /** PoCL 7.1 aborts on this if a sub-buffer is released after its launch. */
    @OnEveryDevice
    void launchesOnSlicesAlternateWithCopiesOfTheWhole(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        int block = blockOf(device);
        DeviceArray<int[]> array = device.allocate(int[].class, 300L * block);
        DeviceArray<int[]> copy = device.allocate(int[].class, array.length());
        for (long from = 0; from < array.length(); from += block) {
            add.launch(Grid.exactly(block), array.slice(from, from + block), (int) from);
            array.copyTo(copy);
        }
        array.close();
        assertArrayEquals(
                IntStream.range(0, 300 * block).map(i -> i - i % block).toArray(), copy.download());
    }

    /** NVIDIA's OpenCL driver crashes if the first of these is released before the others. */
    @OnEveryDevice
    void slicesWithinASliceAreReleasedSafely(Device device) {
        int block = blockOf(device);
        for (int round = 0; round < 300; round++) {
            try (DeviceArray<int[]> array = device.allocate(int[].class, 16L * block + round)) {
                array.slice(block, 14L * block).fill(1);
                array.slice(10L * block, 12L * block).fill(2);
                array.slice(3L * block, 7L * block).fill(3);
                assertEquals(23 * block, Arrays.stream(array.download()).sum());
            }
        }
    }

    /** NVIDIA's OpenCL driver loses these, unless the whole buffer has been used before. */
    @OnEveryDevice
    void anArrayThatIsOnlyUsedThroughSlicesKeepsItsValues(Device device) {
        int block = blockOf(device);
        DeviceArray<int[]> array = device.allocateUninitialized(int[].class, 8L * block);
        array.slice(0, 4L * block).fill(1);
        array.slice(2L * block, 6L * block).upload(new int[4 * block]);
        array.slice(5L * block, 7L * block).fill(3);
        assertEquals(
                7 * block,
                Arrays.stream(array.slice(block, 7L * block).download()).sum());
    }

    /** A slice that a kernel gets must start at a multiple of this many ints. */
    private static int blockOf(Device device) {
        return Math.max(128, device.info().sliceAlignment() / Integer.BYTES);
    }

    /** A slice, with the model of its whole array. */
    private static final class Part {
        final DeviceArray<int[]> slice;
        final int[] model;
        final int from;
        final int to;

        Part(DeviceArray<int[]> slice, int[] model, int from) {
            this.slice = slice;
            this.model = model;
            this.from = from;
            this.to = from + (int) slice.length();
        }

        boolean overlaps(Part other) {
            return model == other.model && Math.max(from, other.from) < Math.min(to, other.to);
        }
    }

    /** One piece of work, as it is enqueued, as it is recorded, and as plain Java does it. */
    private record Work(Consumer<CommandQueue> enqueue, Consumer<Graph.Recorder> record, Runnable model) {}

    private static final class Trial {
        final Device device;
        final Program kernels;
        final int seed;
        final Random random;
        final int block;
        final List<Part> wholes;
        final List<CommandQueue> queues;
        final List<Work> graphs = new ArrayList<>();

        Trial(Program kernels, int seed) {
            this.device = kernels.device();
            this.kernels = kernels;
            this.seed = seed;
            this.random = new Random(seed);
            this.block = blockOf(device);
            // Odd seeds crowd all work into a few blocks.
            int length = block * (seed % 2 == 0 ? BLOCKS : 8);
            this.wholes = Stream.generate(() -> new Part(device.allocate(int[].class, length), new int[length], 0))
                    .limit(2)
                    .toList();
            this.queues = List.of(device.queue(), device.newQueue(), device.newQueue());
        }

        void run() {
            for (int step = 0; step < STEPS; step++) {
                switch (random.nextInt(40)) {
                    case 0, 1 -> check(part(length(), 1), step);
                    case 2 -> upload(part(length(), 1));
                    case 3 -> checkAsynchronously(part(length(), 1), step);
                    case 4 -> graphs.add(graph());
                    case 5, 6, 7, 8 -> perform(graphs.isEmpty() ? work() : anyOf(graphs));
                    case 9 -> expose(part(length(), block));
                    default -> perform(work());
                }
            }
            wholes.forEach(whole -> check(whole, STEPS));
            wholes.forEach(whole -> whole.slice.close());
        }

        void perform(Work work) {
            work.enqueue.accept(anyOf(queues));
            work.model.run();
        }

        Work graph() {
            List<Work> steps =
                    Stream.generate(this::work).limit(random.nextInt(1, 6)).toList();
            Graph graph = device.record(recorder -> steps.forEach(step -> step.record.accept(recorder)));
            return new Work(graph::replay, null, () -> steps.forEach(step -> step.model.run()));
        }

        Work work() {
            int value = random.nextInt(1000);
            int length = length();
            int choice = random.nextInt(4);
            // Fills and copies take slices that start anywhere.
            int alignment = choice < 2 ? 1 : block;
            Part source = part(length, alignment);
            Part target = part(length, alignment);
            if (choice == 0) {
                return new Work(
                        queue -> target.slice.fill(queue, value),
                        steps -> steps.fill(target.slice, value),
                        () -> Arrays.fill(target.model, target.from, target.to, value));
            } else if (choice == 2) {
                Runnable add = () -> IntStream.range(target.from, target.to).forEach(i -> target.model[i] += value);
                return launch("add", length, add, target.slice, value);
            } else if (source.overlaps(target)) {
                return work();
            }
            return choice == 3
                    ? sum(source, target)
                    : new Work(
                            queue -> source.slice.copyTo(queue, target.slice),
                            steps -> steps.copy(source.slice, target.slice),
                            () -> System.arraycopy(source.model, source.from, target.model, target.from, length));
        }

        /** The three terms may overlap each other. */
        Work sum(Part a, Part target) {
            int length = a.to - a.from;
            Part b = part(length + random.nextInt(a.model.length - length + 1), block);
            Part c = part(length, block);
            if (b.overlaps(target) || c.overlaps(target)) {
                return work();
            }
            Runnable model = () -> IntStream.range(0, length)
                    .forEach(i -> target.model[target.from + i] =
                            a.model[a.from + i] + b.model[b.from + i] + c.model[c.from + i]);
            return launch("sum", length, model, a.slice, b.slice, c.slice, target.slice);
        }

        /** The sub-buffer that the C API gets lasts as long as its array. */
        void expose(Part part) {
            if (device.info().backend() == Backend.OPENCL) {
                assertEquals(
                        part.slice.byteSize(), CL.clGetMemObjectInfoLong(CLMem.of(part.slice), CLMemInfo.CL_MEM_SIZE));
            }
        }

        /** PoCL compiles a kernel anew for each size of group, so there is one size. */
        Work launch(String name, int length, Runnable model, Object... arguments) {
            Kernel kernel = kernels.kernel(name);
            Grid grid = Grid.exactly(length).inGroupsOf(1);
            return new Work(
                    queue -> kernel.launch(queue, grid, arguments),
                    steps -> steps.launch(kernel, grid, arguments),
                    model);
        }

        void upload(Part part) {
            int[] values = random.ints(part.slice.length()).toArray();
            part.slice.upload(values);
            System.arraycopy(values, 0, part.model, part.from, values.length);
        }

        void check(Part part, int step) {
            assertMatches(part, part.slice.download(), step);
        }

        void checkAsynchronously(Part part, int step) {
            int[] values = new int[part.to - part.from];
            try (HostBuffer pinned = device.allocatePinned(part.slice.byteSize())) {
                part.slice.downloadAsync(anyOf(queues), pinned).close();
                pinned.get(0, values);
            }
            assertMatches(part, values, step);
        }

        void assertMatches(Part part, int[] actual, int step) {
            assertArrayEquals(
                    Arrays.copyOfRange(part.model, part.from, part.to), actual, "seed " + seed + ", step " + step);
        }

        int length() {
            int whole = wholes.get(0).to;
            return random.nextInt(20) == 0 ? whole : 1 + random.nextInt(random.nextInt(8) == 0 ? whole : 3 * block);
        }

        Part part(int length, int alignment) {
            Part whole = anyOf(wholes);
            int from = random.nextInt(whole.to - length + 1) / alignment * alignment;
            return new Part(whole.slice.slice(from, from + (long) length), whole.model, from);
        }

        <T> T anyOf(List<T> list) {
            return list.get(random.nextInt(list.size()));
        }
    }
}
