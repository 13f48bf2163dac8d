package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** A small upload returns before its bytes are on the device, which no program may notice. */
class SmallCopyTest {
    private static final Grid TWO = Grid.exactly(2);

    @OnEveryDevice
    void whateverUsesANewArrayFirstSeesItsUpload(Device device) {
        Kernel copy = Kernels.common(device).kernel("copy");
        CommandQueue queue = device.newQueue();
        DeviceArray<int[]> out = device.allocate(int[].class, 2);
        List<Consumer<DeviceArray<int[]>>> firstUses = List.of(
                in -> copy.launch(TWO, in, out),
                in -> copy.launch(queue, TWO, in, out),
                in -> copy.prepare(TWO, in, out).launch(),
                in -> queue.capture(() -> copy.launch(queue, TWO, in, out)).replay(),
                in -> in.copyTo(queue, out),
                in -> out.upload(in.download()));
        int[] values = new int[2];
        for (int round = 0; round < 3 * firstUses.size(); round++) {
            values[1] = round;
            try (DeviceArray<int[]> in = device.upload(values)) {
                values[1] = -1;
                firstUses.get(round % firstUses.size()).accept(in);
            }
            assertArrayEquals(new int[] {0, round}, out.download());
        }
    }

    @OnEveryDevice
    void laterWritesReplaceAnUploadThatWasNeverUsed(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3});
        array.upload(new int[] {4, 5, 6});
        array.slice(1, 2).upload(new int[] {7});
        assertArrayEquals(new int[] {4, 7, 6}, array.download());

        DeviceArray<int[]> filled = device.upload(new int[] {1, 2, 3});
        filled.slice(0, 1).fill(9);
        assertArrayEquals(new int[] {9, 2, 3}, filled.download());

        device.upload(new int[] {8, 8, 8}).close();
        assertArrayEquals(new int[3], device.allocate(int[].class, 3).download());
    }

    @OnEveryDevice
    void manyUnusedArraysKeepTheirUploadsThroughATrim(Device device) {
        List<DeviceArray<int[]>> arrays = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            arrays.add(device.upload(new int[] {i}));
        }
        device.trim();
        for (int i = arrays.size() - 1; i >= 0; i--) {
            assertEquals(i, arrays.get(i).download()[0]);
        }
    }

    @OnEveryDevice
    void aKernelIsLaunchedOnMoreArraysInTurnThanItRemembers(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        for (int count : new int[] {2, 40}) {
            List<DeviceArray<int[]>> arrays = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                arrays.add(device.upload(new int[] {i, 0}));
            }
            for (int round = 1; round <= 3; round++) {
                for (DeviceArray<int[]> array : arrays) {
                    add.launch(TWO, array, round);
                }
            }
            for (int i = 0; i < count; i++) {
                assertArrayEquals(new int[] {i + 6, 6}, arrays.get(i).download());
            }
        }
    }
}
