package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Eventually;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.function.Executable;

class CaptureTest {
    private static final Grid TWO = Grid.exactly(2);

    interface Adder {
        void add(CommandQueue queue, Grid grid, DeviceArray<int[]> values, int amount);
    }

    @OnEveryDevice
    void capturedWorkRunsAtEachReplayAndNotBefore(Device device) {
        Program common = Kernels.common(device);
        CommandQueue queue = device.newQueue();
        DeviceArray<int[]> a = device.upload(new int[] {1, 2});
        DeviceArray<int[]> b = device.allocate(int[].class, 4);
        PreparedLaunch step = common.kernel("add").prepare(TWO, a, 1);
        Adder bound = common.bind(Adder.class);
        Graph graph = queue.capture(() -> {
            b.fill(queue, -1);
            step.launch(queue);
            common.kernel("add").launch(queue, TWO, a, 10);
            common.kernel("add").launch(queue, TWO, a, 20);
            bound.add(queue, TWO, a, 100);
            a.copyTo(queue, b.slice(1, 3));
        });
        assertArrayEquals(new int[] {1, 2}, a.download());
        assertArrayEquals(new int[4], b.download());
        graph.replay(queue);
        assertArrayEquals(new int[] {-1, 132, 133, -1}, b.download());
        step.set(1, 1000);
        common.kernel("add").launch(queue, TWO, a, -132);
        graph.replay();
        assertArrayEquals(new int[] {-1, 1130, 1131, -1}, b.download());
    }

    @OnEveryDevice
    void aRecordIsRepeatedFromScratchThatClosesWithTheGraph(Device device) {
        DeviceArray<Int2[]> pairs = device.allocate(Int2[].class, 12);
        DeviceUsage before = device.usage();
        Graph graph = device.queue().capture(() -> pairs.slice(1, 12).fill(new Int2(3, 4)));
        assertEquals(new Int2(0, 0), pairs.download()[1]);
        graph.replay();
        graph.close();
        Int2[] expected = new Int2[12];
        Arrays.setAll(expected, i -> i == 0 ? new Int2(0, 0) : new Int2(3, 4));
        assertArrayEquals(expected, pairs.download());
        assertEquals(before.arrays(), device.usage().arrays());
    }

    @OnEveryDevice
    void imagesAndPinnedBuffersAreCopiedAtEachReplay(Device device) {
        CommandQueue queue = device.queue();
        DeviceImage<int[]> image = device.allocateImage(ImageFormat.ints(4), 1, 1);
        DeviceArray<int[]> in = device.allocate(int[].class, 4);
        DeviceArray<int[]> out = device.allocate(int[].class, 4);
        HostBuffer source = device.allocatePinned(16);
        HostBuffer target = device.allocatePinned(16);
        Graph graph = queue.capture(() -> {
            in.uploadAsync(queue, source).close();
            image.copyFrom(in);
            image.copyTo(out);
            assertFails(IllegalStateException.class, out.downloadAsync(queue, target)::isDone, "captured");
        });
        for (int value = 1; value <= 2; value++) {
            source.putInt(12, value);
            graph.replay();
            assertEquals(value, target.getInt(12));
        }
        image.close();
        assertFails(IllegalStateException.class, graph::replay, "closed");
    }

    @OnEveryDevice
    void whatAReplayCouldNotRepeatIsRefusedAndNothingIsHarmed(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        CommandQueue queue = device.queue();
        CommandQueue other = device.newQueue();
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        DeviceEvent event = other.mark();
        PreparedLaunch prepared = add.prepare(TWO, values, 1);
        Graph empty = queue.capture(() -> {});
        List<Executable> refused = List.of(
                queue::finish,
                other::finish,
                queue::mark,
                event::await,
                () -> queue.waitFor(event),
                values::download,
                () -> values.upload(new int[2]),
                () -> device.allocate(int[].class, 1),
                () -> device.allocatePinned(4),
                () -> device.allocateImage(ImageFormat.ints(4), 1, 1),
                () -> queue.borrow(values),
                () -> add.launch(other, TWO, values, 1),
                () -> prepared.launch(other),
                () -> values.fill(other, 5),
                () -> values.slice(0, 1).copyTo(other, values.slice(1, 2)),
                empty::replay,
                () -> other.capture(() -> {}),
                () -> device.record(steps -> {}));
        Graph graph = queue.capture(() -> {
            refused.forEach(call -> assertFails(IllegalStateException.class, call, "capture"));
            assertRefused(() -> add.launch(TWO, values, 0.5f), "argument 2 is the float 0.5");
            add.launch(TWO, values, 10);
        });
        assertFails(IllegalStateException.class, () -> queue.capture(values::download), "blocking upload or download");
        add.launch(TWO, values, 100);
        graph.replay();
        assertArrayEquals(new int[] {111, 112}, values.download());
    }

    @OnEveryDevice
    void anotherThreadGoesOnWorkingOnTheSameQueue(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        Graph graph = device.queue().capture(() -> {
            add.launch(TWO, values, 10);
            CompletableFuture<int[]> seen = CompletableFuture.supplyAsync(
                    () -> {
                        add.launch(TWO, values, 100);
                        device.allocate(int[].class, 1).close();
                        device.queue().finish();
                        return values.download();
                    },
                    work -> new Thread(work).start());
            assertArrayEquals(new int[] {101, 102}, seen.join());
        });
        graph.replay();
        assertArrayEquals(new int[] {111, 112}, values.download());
    }

    @OnEveryDevice
    void aGraphKeepsItsArraysReachableButNotOpen(Device device) {
        Program common = Kernels.common(device);
        DeviceArray<int[]> out = device.allocate(int[].class, 2);
        DeviceArray<?>[] only = {device.upload(new int[] {7, 8})};
        Graph graph = device.queue().capture(() -> common.kernel("copy").launch(TWO, only[0], out));
        WeakReference<DeviceArray<?>> source = new WeakReference<>(only[0]);
        only[0] = null;
        Eventually.assertCollected(new WeakReference<>(new Object()), "other garbage");
        graph.replay();
        assertArrayEquals(new int[] {7, 8}, out.download());
        source.get().close();
        assertClosed(graph::replay, "DeviceArray int[2]");
        assertFails(
                IllegalStateException.class,
                () -> device.queue().capture(() -> {
                    out.fill(1);
                    out.close();
                }),
                "closed");
    }

    @OnEveryDevice
    void workThatBypassesARecorderRunsAndWarnsOnce(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        List<String> warnings = new CopyOnWriteArrayList<>();
        Handler handler = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord record) {
                warnings.add(record.getMessage());
            }
        };
        Logger log = Logger.getLogger("org.ferrule");
        log.addHandler(handler);
        try {
            device.record(steps -> steps.launch(add, TWO, values, 1));
            device.record(steps -> {
                add.launch(TWO, values, 10);
                add.launch(TWO, values, 10);
            });
        } finally {
            log.removeHandler(handler);
        }
        warnings.removeIf(warning -> !warning.contains("graph"));
        assertEquals(1, warnings.size());
        assertContains(warnings.get(0), "Kernel add", "left out of the graph", "CommandQueue.capture");
        assertArrayEquals(new int[] {21, 22}, values.download());
    }
}
