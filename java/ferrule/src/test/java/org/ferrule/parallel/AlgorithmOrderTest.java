package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

/** How the algorithms stand among other work: on threads, in graphs and in the pool. */
class AlgorithmOrderTest {
    private static final int N = 50_000;

    @OnEveryDevice
    void threadsRunAlgorithmsAtOnce(Device device) {
        Threads.run(4, thread -> {
            try (CommandQueue own = device.newQueue()) {
                Parallel gpu = Parallel.on(thread % 2 == 0 ? own : device.queue());
                for (int round = 0; round < 10; round++) {
                    int[] numbers = new Random(thread * 100 + round)
                            .ints(N, -1000, 1000)
                            .toArray();
                    try (DeviceArray<int[]> x = device.upload(numbers)) {
                        gpu.sort(x);
                        try (DeviceArray<int[]> kept = gpu.filter(x, i -> Work.elements(x)[i] > 0)) {
                            assertArrayEquals(
                                    Arrays.stream(numbers)
                                            .filter(it -> it > 0)
                                            .sorted()
                                            .toArray(),
                                    kept.download());
                        }
                        assertEquals(Arrays.stream(numbers).asLongStream().sum(), gpu.sum(x));
                    }
                }
            }
        });
    }

    /** Between its passes, a sort's keys are in neither of the two orders that a reader may see. */
    @OnEveryDevice
    void noWorkComesBetweenTheLaunchesOfASort(Device device) {
        int[] shuffled = new Random(12).ints(N).toArray();
        int[] sorted = Arrays.stream(shuffled).sorted().toArray();
        DeviceArray<int[]> x = device.upload(shuffled);
        CommandQueue queue = device.newQueue();
        Runnable reshuffle = () -> {
            x.upload(shuffled);
            Parallel.on(queue).sort(x);
        };
        whileRepeating(reshuffle, () -> {
            int[] seen = x.download();
            assertTrue(Arrays.equals(seen, shuffled) || Arrays.equals(seen, sorted));
        });
    }

    @OnEveryDevice
    void aFilterKeepsTheElementsThatItHasTested(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, N);
        Parallel other = Parallel.on(device.newQueue());
        Parallel gpu = Parallel.on(device);
        Runnable toggle = () -> {
            other.forEach(N, i -> Work.elements(x)[i] ^= 1);
            other.sum(x);
        };
        whileRepeating(toggle, () -> {
            try (DeviceArray<int[]> kept = gpu.filter(x, i -> Work.elements(x)[i] == 1)) {
                assertEquals(
                        kept.length() == 0 ? 0 : N,
                        Arrays.stream(kept.download()).sum());
            }
        });
    }

    @OnEveryDevice
    void algorithmsThatReturnNothingCanBeCaptured(Device device) {
        Parallel gpu = Parallel.on(device);
        DeviceArray<int[]> keys = device.allocate(int[].class, 4);
        DeviceArray<int[]> values = device.upload(new int[] {9, 9, 9, 9});
        DeviceArray<int[]> out = device.allocate(int[].class, 4);
        Graph graph = device.queue().capture(() -> {
            gpu.scan(4, 0, i -> i + 1, Integer::sum, values);
            gpu.sort(keys, values);
            gpu.scan(values, values);
            gpu.scatter(values, keys, out);
            assertFails(IllegalStateException.class, () -> gpu.sum(keys), "returns a value", "cannot be captured");
            assertFails(IllegalStateException.class, () -> gpu.topK(keys, 1), "cannot be captured");
        });
        assertArrayEquals(new int[] {9, 9, 9, 9}, values.download());
        keys.upload(new int[] {3, 2, 1, 0});
        graph.replay();
        assertArrayEquals(new int[] {10, 16, 19, 20}, out.download());
        keys.upload(new int[] {0, 1, 2, 4});
        graph.replay();
        assertFails(ArrayIndexOutOfBoundsException.class, out::download, "Index 4");
        keys.upload(new int[] {1, 0, 2, 3});
        out.fill(0);
        graph.replay();
        assertArrayEquals(new int[] {3, 4, 10, 20}, out.download());
        keys.close();
        assertClosed(graph::replay, "DeviceArray");
    }

    /** Each limit leaves room for the input, the output and that share. */
    @OnEveryDevice
    void scratchStaysWithinItsShareOfTheInput(Device device) {
        int n = 1 << 24;
        withLimit(device, 64 + 32 + 3, limited -> {
            Parallel gpu = Parallel.on(limited);
            DeviceArray<int[]> x = limited.allocate(int[].class, n);
            gpu.forEach(n, i -> Work.elements(x)[i] = i & 1);
            try (DeviceArray<int[]> ones = gpu.filter(x, i -> Work.elements(x)[i] == 1)) {
                assertEquals(n / 2L, gpu.sum(ones));
                gpu.scan(x, x);
                assertArrayEquals(new int[] {n / 2}, x.slice(n - 1, n).download());
            }
        });
        withLimit(device, 64 + 70, limited -> {
            Parallel gpu = Parallel.on(limited);
            DeviceArray<int[]> x = limited.allocate(int[].class, n);
            gpu.forEach(n, i -> Work.elements(x)[i] = (i * 40_503) & (n - 1));
            gpu.sort(x);
            assertEquals(n, gpu.count(n, i -> Work.elements(x)[i] == i));
        });
    }

    private static void withLimit(Device device, int mebibytes, Consumer<Device> work) {
        System.setProperty("ferrule.memory.limit", Integer.toString(mebibytes));
        try (Device limited = Device.open(device.info())) {
            work.accept(limited);
        } finally {
            System.clearProperty("ferrule.memory.limit");
        }
    }

    private static void whileRepeating(Runnable background, Runnable check) {
        AtomicBoolean isOver = new AtomicBoolean();
        background.run();
        Threads.run(2, thread -> {
            try {
                for (int round = 0; !isOver.get() && (thread == 0 || round < 200); round++) {
                    (thread == 0 ? background : check).run();
                }
            } finally {
                isOver.set(true);
            }
        });
    }
}
