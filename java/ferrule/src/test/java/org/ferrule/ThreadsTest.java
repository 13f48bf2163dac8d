package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Eventually;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

/** Threads that share arrays, buffers and queues. */
class ThreadsTest {
    private static final Grid ONE = Grid.exactly(1);

    record Point(int x, int y) {}

    @OnEveryDevice
    void aWriteToABufferWaitsForTheUploadsOfAllThreads(Device device) {
        Kernel slowCopy = Kernels.common(device).kernel("slow_copy");
        HostBuffer host = device.allocatePinned(Integer.BYTES);
        DeviceArray<int[]> first = device.allocate(int[].class, 1);
        DeviceArray<int[]> second = device.allocate(int[].class, 1);
        DeviceArray<int[]> busy = device.allocate(int[].class, 1);
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try {
            for (int round = 1; round <= 2000; round++) {
                host.putInt(0, round);
                Runnable quick = () -> first.uploadAsync(device.queue(), host).close();
                Runnable slow = () -> {
                    slowCopy.launch(ONE, busy, busy, 10_000);
                    second.uploadAsync(device.queue(), host).close();
                };
                CompletableFuture.allOf(
                                CompletableFuture.runAsync(quick, threads), CompletableFuture.runAsync(slow, threads))
                        .join();
                host.putInt(0, -1);
                assertArrayEquals(new int[] {round, round}, new int[] {first.download()[0], second.download()[0]});
            }
        } finally {
            threads.shutdown();
        }
    }

    @OnEveryDevice
    void aDownloadNeverSeesHalfOfAFillWithARecord(Device device) {
        DeviceArray<Point[]> points = device.allocate(Point[].class, 4099);
        DeviceArray<int[]> ints = points.as(int[].class);
        Threads.run(2, index -> {
            for (int round = 0; round < 500; round++) {
                if (index == 0) {
                    points.fill(new Point(round, round));
                    device.queue().finish();
                } else {
                    int[] values = ints.download();
                    assertTrue(Arrays.stream(values).allMatch(value -> value == values[0]));
                }
            }
        });
        assertEquals(new Point(499, 499), points.download()[4098]);
    }

    @OnEveryDevice
    void launchesFromManyQueuesOnOneArrayAllCount(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> counter = device.allocate(int[].class, 1);
        Threads.run(4, index -> {
            try (CommandQueue queue = device.newQueue()) {
                for (int round = 1; round <= 300; round++) {
                    add.launch(queue, ONE, counter, 1);
                    assertTrue(round % 10 != index || counter.download()[0] >= round);
                }
            }
        });
        assertEquals(1200, counter.download()[0]);
    }

    @OnEveryDevice
    void requestsOnManyThreadsGetTheirOwnResults(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        Threads.run(4, index -> {
            try (CommandQueue queue = device.newQueue();
                    DeviceArray<int[]> kept = device.allocate(int[].class, 1)) {
                for (int round = 0; round < 300; round++) {
                    kept.upload(new int[] {round});
                    add.launch(queue, ONE, kept, index);
                    try (DeviceArray<int[]> fresh = device.allocate(int[].class, 1)) {
                        add.launch(queue, ONE, fresh, round);
                        assertEquals(round, fresh.download()[0]);
                    }
                    assertEquals(round + index, kept.download()[0]);
                }
            }
        });
    }

    @OnEveryDevice
    void aBlockingCopyKeepsItsPlaceAndHoldsUpNoLaunch(Device device) throws Exception {
        Program kernels = Kernels.common(device);
        for (boolean upload : new boolean[] {false, true}) {
            DeviceArray<int[]> array = device.allocate(int[].class, 100_000);
            int[] host = new int[100_000];
            host[0] = 7;
            kernels.kernel("add").launch(ONE, array, 0);
            Kernels.slowCopy(kernels, device.queue(), device.upload(new int[] {42}), array);
            DeviceEvent slow = device.queue().mark();
            FutureTask<?> copy = new FutureTask<>(upload ? () -> array.upload(host) : () -> array.download(host), null);
            Thread thread = new Thread(copy);
            thread.start();
            Eventually.assertBecomes(
                    () -> thread.getState() == Thread.State.TIMED_WAITING || copy.isDone(), "it waits");
            kernels.kernel("add").launch(ONE, array, 1);
            copy.get();
            assertEquals(upload ? 7 : 42, host[0]);
            assertEquals(upload ? 8 : 43, array.download()[0]);
            assertTrue(slow.isDone());
        }
    }

    @OnEveryDevice
    void newArraysDoNotWaitForTheDefaultQueue(Device device) {
        assumeTrue(device.info().computeUnits() > 1, "the device runs one thing at a time");
        Program kernels = Kernels.common(device);
        DeviceArray<int[]> busy = device.upload(new int[4]);
        // The first copy pins memory, which some drivers do only when they are idle.
        device.upload(new int[4]).close();
        Kernels.slowCopy(kernels, device.queue(), busy, busy);
        DeviceEvent slow = device.queue().mark();
        assertArrayEquals(
                new int[] {1, 2, 3, 4}, device.upload(new int[] {1, 2, 3, 4}).download());
        assertFalse(slow.isDone(), "the upload or the download waited");
    }
}
