package org.ferrule;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class TransferTest {
    /** A kernel reads what arrived, so an upload and a download that are wrong in the same way cannot cancel out. */
    @OnEveryDevice
    void everySizeArrivesWhereAKernelFindsIt(Device device) {
        Kernel mix = Kernels.compile(device, "KERNEL mix_index(GLOBAL int* a, int n) { if (X < n) a[X] ^= X; }")
                .kernel("mix_index");
        Random random = new Random(1);
        for (int length : new int[] {1, 4097, 65_535, 65_536, 65_537, 300_001, 1 << 20, 3_000_003, 25_000_001}) {
            int[] data = random.ints(length).toArray();
            try (DeviceArray<int[]> array = device.upload(data)) {
                mix.launch(Grid.covering(length), array, length);
                assertArrayEquals(
                        IntStream.range(0, length).map(i -> data[i] ^ i).toArray(), array.download());
            }
        }
    }

    @OnEveryDevice
    void randomRangesOfBytesMatchAJavaModel(Device device) {
        Random random = new Random(2);
        byte[] model = new byte[9 << 20];
        byte[] source = new byte[model.length];
        random.nextBytes(source);
        DeviceArray<byte[]> array = device.allocate(byte[].class, model.length);
        for (int i = 0; i < 40; i++) {
            int count = random.nextInt(1 << random.nextInt(14, 24));
            int from = random.nextInt(model.length - count);
            int to = random.nextInt(model.length - count);
            if (random.nextBoolean()) {
                array.upload(source, from, to, count);
                System.arraycopy(source, from, model, to, count);
            } else {
                byte[] expected = source.clone();
                System.arraycopy(model, from, expected, to, count);
                array.download(from, source, to, count);
                assertArrayEquals(expected, source);
            }
        }
        assertArrayEquals(model, array.download());
    }

    @OnEveryDevice
    void moreThreadsThanLanesCopyAtOnceWhileTheCollectorRuns(Device device) {
        Threads.run(40, index -> {
            long[] data = new Random(index).longs(600_000 + index).toArray();
            try (DeviceArray<long[]> array = device.upload(data)) {
                if (index % 10 == 0) {
                    System.gc();
                }
                assertArrayEquals(data, array.download());
            }
        });
    }

    @OnEveryDevice
    void offsetsBeyondTwoGibibytesDoNotWrap(Device device) {
        int length = 600_000_000;
        assumeTrue(Runtime.getRuntime().maxMemory() > 3L << 30, "it needs a heap of more than 3 GiB");
        // Some CPU devices allow less than 2 GiB in one array, so there only the Java side is that long.
        int count = (int) Math.min(length, (device.info().maxAllocation() - 1) / Float.BYTES);
        float[] data = new float[length];
        int[] marks = {length - count, length - count / 2, length - 1};
        Arrays.stream(marks).forEach(mark -> data[mark] = (float) mark);
        DeviceArray<float[]> array = device.allocateUninitialized(float[].class, count);
        array.upload(data, length - count, 0, count);
        assertArrayEquals(
                new float[] {0, data[length - 1]}, array.slice(count - 2, count).download());
        Arrays.fill(data, -1);
        array.download(0, data, length - count, count);
        Arrays.stream(marks).forEach(mark -> assertEquals((float) mark, data[mark]));
    }

    /** NVIDIA's OpenCL driver counts a fill's patterns in 32 bits, so a fill of more than 1 GiB is made in pieces. */
    @OnEveryDevice
    void fillsAndCopiesReachTheEndOfAVeryLargeArray(Device device) {
        boolean isRoomy =
                device.info().kind() == DeviceInfo.Kind.GPU && device.info().maxAllocation() >= 8L << 30;
        long length = isRoomy ? 8L << 30 : Math.min(device.info().maxAllocation(), (1L << 30) + 4096);
        long middle = length / 8 * 5;
        try (DeviceArray<byte[]> array = device.allocate(byte[].class, length)) {
            assertArrayEquals(new byte[2], array.slice(length - 2, length).download());
            array.slice(1, length - 1).fill(7);
            array.slice(length - 3, length - 2).fill(9);
            assertArrayEquals(new byte[] {0, 7}, array.slice(0, 2).download());
            for (long border = 1L << 30; border < length; border += 1L << 30) {
                assertArrayEquals(
                        new byte[] {7, 7}, array.slice(border - 1, border + 1).download());
            }
            assertArrayEquals(
                    new byte[] {7, 9, 7, 0}, array.slice(length - 4, length).download());
            array.slice(length - 3, length).copyTo(array.slice(middle + 1, middle + 4));
            assertArrayEquals(
                    new byte[] {7, 9, 7, 0, 7}, array.slice(middle, middle + 5).download());
        }
    }

    @OnEveryDevice
    void plainAndPinnedBuffersArriveBlockingAndAsynchronously(Device device) {
        int[] data = new Random(3).ints(1_500_001).toArray();
        long bytes = 4L * data.length;
        DeviceArray<int[]> array = device.allocate(int[].class, data.length);
        for (HostBuffer whole : List.of(HostBuffer.allocate(bytes + 3), device.allocatePinned(bytes + 3))) {
            for (boolean async : new boolean[] {false, true}) {
                HostBuffer buffer = whole.slice(3, bytes + 3);
                buffer.put(0, data);
                array.fill(0);
                if (async) {
                    array.uploadAsync(device.queue(), buffer);
                } else {
                    array.upload(buffer);
                }
                buffer.put(0, new int[data.length]);
                assertArrayEquals(data, array.download());
                if (async) {
                    array.downloadAsync(device.queue(), buffer);
                } else {
                    array.download(buffer);
                }
                int[] back = new int[data.length];
                buffer.get(0, back);
                assertArrayEquals(data, back);
            }
            assertRefused(() -> array.upload(whole), "" + bytes, "" + (bytes + 3));
            whole.close();
        }
    }

    @OnEveryDevice
    void accessorsWaitForAPendingCopy(Device device) {
        DeviceArray<int[]> result = device.allocate(int[].class, 1);
        HostBuffer buffer = device.allocatePinned(8);
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {42}), result);
        DeviceEvent copy = result.downloadAsync(device.newQueue(), buffer.slice(0, 4));
        assertEquals(0, buffer.getInt(4));
        assertFalse(copy.isDone());
        copy.close();
        assertEquals(42, buffer.getInt(0));
    }

    @OnEveryDevice
    void copiesThroughOneBufferKeepTheirOrderAcrossQueues(Device device) {
        DeviceArray<int[]> first = device.allocate(int[].class, 1);
        DeviceArray<int[]> second = device.allocate(int[].class, 1);
        HostBuffer buffer = device.allocatePinned(4);
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {42}), first);
        first.downloadAsync(device.queue(), buffer);
        second.uploadAsync(device.newQueue(), buffer);
        assertArrayEquals(new int[] {42}, second.download());
    }

    @OnEveryDevice
    void theSourceOfAPendingCopyCanBeClosedOrDropped(Device device) {
        int[] data = new Random(4).ints(100_000).toArray();
        DeviceArray<int[]> closed = device.allocate(int[].class, data.length);
        DeviceArray<int[]> dropped = device.allocate(int[].class, data.length);
        HostBuffer source = pinned(device, data);
        List<HostBuffer> toDrop = new ArrayList<>(List.of(pinned(device, data)));
        Kernels.slowCopy(Kernels.common(device), device.queue(), closed, dropped);
        closed.uploadAsync(device.queue(), source);
        dropped.uploadAsync(device.queue(), toDrop.remove(0));
        source.close();
        System.gc();
        assertArrayEquals(data, closed.download());
        assertArrayEquals(data, dropped.download());
    }

    private static HostBuffer pinned(Device device, int[] data) {
        HostBuffer buffer = device.allocatePinned(4L * data.length);
        buffer.put(0, data);
        return buffer;
    }
}
