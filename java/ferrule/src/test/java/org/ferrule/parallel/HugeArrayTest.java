package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.function.ObjLongConsumer;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.testing.OnEveryDevice;

/** Arrays that an int cannot index. */
class HugeArrayTest {
    private static final int PART = 1 << 28;
    private static final int PARTS = 9;
    private static final long N = (long) PARTS * PART;

    @OnEveryDevice
    void sumScanAndSortAreRightBeyondTheLastInt(Device device) {
        DeviceInfo info = device.info();
        assumeTrue(
                info.kind() == DeviceInfo.Kind.GPU && info.maxAllocation() >= 4 * N && info.memory() >= 16 * N,
                "it takes a GPU with 36 GiB");
        Parallel gpu = Parallel.on(device);
        DeviceArray<int[]> x = device.allocateUninitialized(int[].class, N);
        x.fill(3);
        x.slice(N - 2, N - 1).fill(4);
        assertEquals(List.of(3 * N + 1, N - 2), List.of(gpu.sum(x), gpu.argMax(x)));

        x.fill(3);
        gpu.scan(x, x);
        forEachPart(
                x,
                (part, start) -> assertEquals(
                        PART, gpu.count(PART, i -> Work.elements(part)[i] == (int) (3 * (start + i + 1)))));

        DeviceArray<float[]> floats = x.as(float[].class);
        floats.fill(1f);
        gpu.scanExclusive(floats, floats);
        assertArrayEquals(new float[] {(float) (N - 1)}, floats.slice(N - 1, N).download());

        // Each number from -2^27 up to 2^27 is there once for each part.
        forEachPart(x, (part, start) -> gpu.forEach(PART, i -> Work.elements(part)[i] = ((i * 0x9E3779B1) << 4) >> 4));
        gpu.sort(x);
        forEachPart(
                x,
                (part, start) -> assertEquals(
                        PART, gpu.count(PART, i -> Work.elements(part)[i] == (start + i) / PARTS - PART / 2)));
    }

    private static void forEachPart(DeviceArray<int[]> x, ObjLongConsumer<DeviceArray<int[]>> action) {
        for (long start = 0; start < N; start += PART) {
            action.accept(x.slice(start, start + PART), start);
        }
    }
}
