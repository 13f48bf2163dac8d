package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

class GraphTest {
    private static final Grid TWO = Grid.exactly(2);

    @OnEveryDevice
    void aPreparedLaunchTakesEachValueAsItWasWhenEnqueued(Device device) {
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        PreparedLaunch add = Kernels.common(device).kernel("add").prepare(TWO, values, 10);
        add.launch();
        add.set(1, 100L).launch(device.newQueue());
        assertRefused(() -> add.set(1, 0.5f), "add(", "argument 2 is the float 0.5");
        assertRefused(() -> add.set(1, 1L << 40), "does not fit");
        assertRefused(() -> add.set(0, 1), "argument 1 is a DeviceArray of int[]", "only a scalar");
        assertThrows(IndexOutOfBoundsException.class, () -> add.set(2, 1));
        add.launch();
        assertArrayEquals(new int[] {211, 212}, values.download());
    }

    @OnEveryDevice
    void aPreparedLaunchKeepsItsRecordAndAllocatesNothing(Device device) {
        Kernel kernel = Kernels.compile(device, "KERNEL k(GLOBAL int* out, int2 v, int w) { *out = v.x * v.y + w; }")
                .kernel("k");
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        PreparedLaunch launch = kernel.prepare(Grid.exactly(1), out, new Int2(6, 7), 0);
        kernel.launch(Grid.exactly(1), out, new Int2(1, 1), 0);
        launch.set(2, 0).launch();
        var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = thread.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1000; i++) {
            launch.set(2, i).launch();
        }
        assertTrue(thread.getCurrentThreadAllocatedBytes() - before < 1000);
        assertEquals(42 + 999, out.download()[0]);
    }

    @OnEveryDevice
    void stepsRunInOrderAtEachReplayAndFollowTheirScalars(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> a = device.upload(new int[] {1, 2});
        DeviceArray<int[]> b = device.allocate(int[].class, 4);
        PreparedLaunch step = add.prepare(TWO, a, 1);
        Graph graph = device.record(steps -> {
            steps.fill(b, -1);
            IntStream.range(0, 50).forEach(i -> steps.launch(step));
            steps.copy(a, b.slice(1, 3));
            steps.launch(add, TWO, b, 1000);
            steps.launch(add, Grid.exactly(0), b, 5);
            steps.fill(b.slice(0, 0), 5);
        });
        assertArrayEquals(new int[] {1, 2}, a.download());
        graph.replay();
        assertArrayEquals(new int[] {999, 1051, 52, -1}, b.download());
        graph.replay(device.newQueue());
        step.set(1, 2);
        graph.replay();
        step.set(1, 3);
        graph.close();
        assertArrayEquals(new int[] {999, 1201, 202, -1}, b.download());
        device.record(steps -> {}).replay();
    }

    @OnEveryDevice
    void elementsOfEveryWidthAreFilled(Device device) {
        DeviceArray<byte[]> bytes = device.allocate(byte[].class, 3);
        DeviceArray<short[]> shorts = device.allocate(short[].class, 3);
        DeviceArray<double[]> doubles = device.allocate(double[].class, 100_001);
        device.record(steps -> {
                    steps.fill(bytes.slice(1, 2), -2);
                    steps.fill(shorts.slice(1, 3), -300);
                    steps.fill(doubles.slice(1, 100_001), Math.PI);
                })
                .replay();
        assertArrayEquals(new byte[] {0, -2, 0}, bytes.download());
        assertArrayEquals(new short[] {0, -300, -300}, shorts.download());
        assertArrayEquals(
                IntStream.range(0, 100_001)
                        .mapToDouble(i -> i == 0 ? 0 : Math.PI)
                        .toArray(),
                doubles.download());
    }

    @OnEveryDevice
    void aReplayStandsInTheOrderOfItsArraysAndBuffers(Device device) {
        Program common = Kernels.common(device);
        DeviceArray<int[]> late = device.allocate(int[].class, 1);
        DeviceArray<int[]> values = device.allocate(int[].class, 2);
        HostBuffer pinned = device.allocatePinned(12);
        Graph graph = device.record(steps -> {
            steps.upload(pinned.slice(0, 8), values);
            steps.launch(common.kernel("add"), TWO, values, 1);
            steps.download(values, pinned.slice(0, 8));
            steps.download(late, pinned.slice(8, 12));
        });
        pinned.putInt(4, 20);
        Kernels.slowCopy(common, device.newQueue(), device.upload(new int[] {7}), late);
        graph.replay(device.newQueue());
        graph.replay(device.newQueue());
        assertEquals(List.of(2, 22, 7), List.of(pinned.getInt(0), pinned.getInt(4), pinned.getInt(8)));
        graph.replay();
        pinned.close();
        assertArrayEquals(new int[] {3, 23}, values.download());
        assertClosed(graph::replay, "HostBuffer");
    }

    @OnEveryDevice
    void whatHasBeenClosedIsNamed(Device device) {
        Program common = Kernels.common(device);
        DeviceArray<int[]> whole = device.allocate(int[].class, 4);
        DeviceArray<int[]> view = whole.slice(0, 2);
        PreparedLaunch onView = common.kernel("add").prepare(TWO, view, 1);
        PreparedLaunch onWhole = common.kernel("add").prepare(TWO, whole, 1);
        Graph first = device.record(steps -> steps.launch(onView));
        Graph second = device.record(steps -> steps.launch(onWhole));
        view.close();
        assertClosed(onView::launch, "int[2]");
        assertClosed(first::replay, "int[2]");
        second.replay();
        common.close();
        assertClosed(onWhole::launch, "add");
        assertClosed(second::replay, "add");
        second.close();
        assertClosed(second::replay, "Graph");
        assertArrayEquals(new int[] {1, 1, 0, 0}, whole.download());
    }

    @OnEveryDevice
    void mistakesAreRefusedWhileRecording(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> array = device.allocate(int[].class, 4);
        Graph.Recorder[] escaped = new Graph.Recorder[1];
        try (Device other = Device.open(device.info());
                HostBuffer plain = HostBuffer.allocate(16)) {
            Graph graph = device.record(steps -> {
                assertRefused(() -> steps.launch(add, TWO, array), "takes 2 arguments");
                assertRefused(() -> steps.copy(array.slice(0, 2), array.slice(1, 3)), "overlap");
                assertRefused(() -> steps.fill(other.allocate(int[].class, 1), 1), "another Device");
                assertRefused(() -> steps.upload(plain, array), "allocatePinned");
                steps.fill(array, 3);
                escaped[0] = steps;
            });
            assertRefused(() -> graph.replay(other.queue()), "another Device");
            assertFails(IllegalStateException.class, () -> escaped[0].fill(array, 4), "has ended");
            graph.replay();
        }
        assertArrayEquals(new int[] {3, 3, 3, 3}, array.download());
        assertClosed(
                () -> device.record(steps -> {
                    steps.fill(array, 0);
                    array.close();
                }),
                "array");
    }
}
