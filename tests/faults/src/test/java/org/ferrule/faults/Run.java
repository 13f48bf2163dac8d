package org.ferrule.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.PreparedLaunch;
import org.ferrule.Program;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Kernels;

/** A whole run of a small program. It gives the right result or throws, and leaves closing to its device. */
final class Run {
    static final Grid FOUR = Grid.exactly(4);

    /** So that a copy has several pieces. */
    private static final int LENGTH = 110_000;

    private Run() {}

    static Program compile(Device device) {
        return Kernels.compile(device, "KERNEL add(GLOBAL int* values, int amount) { values[X] += amount; }");
    }

    static void on(Device device) {
        Program program = compile(device);
        CommandQueue queue = device.newQueue();
        int[] values = new int[LENGTH];
        Arrays.fill(values, 10);
        DeviceArray<int[]> first = device.upload(values);
        DeviceArray<int[]> second = device.allocate(int[].class, LENGTH);
        program.kernel("add").launch(queue, FOUR, first, 1);
        PreparedLaunch again = program.kernel("add").prepare(FOUR, first, 7);
        Graph graph = device.record(steps -> steps.launch(again));
        again.set(1, 100);
        graph.replay();
        first.copyTo(second);
        first.close();
        HostBuffer pinned = device.allocatePinned(Integer.BYTES);
        second.slice(0, 1).downloadAsync(queue, pinned).toFuture().join();
        assertEquals(111, pinned.getInt(0));
        second.slice(5, 6).uploadAsync(queue, pinned);
        pinned.close();
        queue.close();
        program.close();
        second.download(values);
        assertEquals(10 * LENGTH + 5 * 101, Arrays.stream(values).sum());
        second.slice(0, 1).downloadAsync(device.queue(), device.allocatePinned(Integer.BYTES));
    }
}
