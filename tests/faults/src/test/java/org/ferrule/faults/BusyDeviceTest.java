package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.DeviceInfo;
import org.ferrule.Graph;
import org.ferrule.Kernel;
import org.ferrule.error.WaitInterruptedException;
import org.ferrule.memory.HostBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;

/** A kernel does not end until the test lets it. So whatever returns meanwhile has not waited for it. */
class BusyDeviceTest {
    /** Too long for a copy through a queue's staging slot. */
    private static final int LARGE = 100_000;

    record Point(int x, int y) {}

    /** A task on a thread of its own, which is parked. */
    private record Parked<T>(Thread thread, FutureTask<T> task) {
        static <T> Parked<T> in(Callable<T> work) {
            FutureTask<T> task = new FutureTask<>(work);
            Thread thread = new Thread(task);
            thread.start();
            assertBecomes(() -> thread.getState() == Thread.State.TIMED_WAITING, "it waits");
            return new Parked<>(thread, task);
        }
    }

    @OnEveryFake
    void newArraysAndTheirCopiesDoNotWaitForTheDefaultQueue(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            DeviceArray<int[]> busy = device.allocate(int[].class, 4);
            DeviceArray<int[]> old = device.allocate(int[].class, 4);
            DeviceArray<Point[]> points = device.allocate(Point[].class, 5);
            CommandQueue other = device.newQueue();
            old.fill(9);
            DeviceEvent kernel = keepBusy(device, busy);
            // Its memory is now in the pool, with the kernel still on it.
            busy.close();
            whileStalled(() -> {
                old.upload(new int[] {1, 2, 3, 4});
                assertArrayEquals(new int[] {1, 2, 3, 4}, old.download());
                assertArrayEquals(
                        new int[] {5, 6, 7, 8},
                        device.upload(new int[] {5, 6, 7, 8}).download());
                assertArrayEquals(new int[4], device.allocate(int[].class, 4).download());
                DeviceArray<int[]> filled = device.allocate(int[].class, 4);
                filled.fill(other, 3);
                assertArrayEquals(new int[] {3, 3, 3, 3}, filled.download());
                points.fill(other, new Point(1, 2));
                assertEquals(new Point(1, 2), points.download()[4]);
                points.fill(new Point(3, 4));
                assertFalse(kernel.isDone());
            });
            assertEquals(new Point(3, 4), points.download()[4]);
        }
    }

    @OnEveryFake
    void aSmallUploadThatABusyQueueReadsFirstReachesOthersAtOnce(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            DeviceArray<int[]> target = device.allocate(int[].class, 4);
            keepBusy(device, target);
            whileStalled(() -> {
                DeviceArray<int[]> table = device.upload(new int[] {1, 2, 3, 4});
                table.copyTo(target);
                assertArrayEquals(new int[] {1, 2, 3, 4}, table.download());
            });
            assertArrayEquals(new int[] {1, 2, 3, 4}, target.download());
        }
    }

    @OnEveryFake
    void aLoopOfAllocateLaunchAndCloseReusesOneBlock(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> last = device.allocate(int[].class, 4);
            Fake.stallKernels();
            whileStalled(() -> {
                for (int round = 1; round <= 100; round++) {
                    try (DeviceArray<int[]> array = device.allocate(int[].class, 4)) {
                        add.launch(Run.FOUR, array, round);
                        array.copyTo(last);
                    }
                }
                assertEquals(4 * Integer.BYTES, device.usage().pooledBytes());
            });
            assertArrayEquals(new int[] {100, 100, 100, 100}, last.download());
        }
    }

    @OnEveryFake
    void aDownloadKeepsItsPlaceAndHoldsUpNoLaunch(DeviceInfo info) throws Exception {
        for (int length : new int[] {4, LARGE}) {
            try (Device device = Device.open(info)) {
                Kernel add = Run.compile(device).kernel("add");
                DeviceArray<int[]> array = device.allocate(int[].class, length);
                keepBusy(device, array);
                Parked<int[]> download = Parked.in(array::download);
                whileStalled(() -> add.launch(device.newQueue(), Run.FOUR, array, 10));
                assertEquals(1, download.task.get()[0]);
                assertEquals(11, array.download()[0]);
            }
        }
    }

    @OnEveryFake
    void anUploadKeepsItsPlaceAndHoldsUpNoLaunch(DeviceInfo info) throws Exception {
        try (Device device = Device.open(info)) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> array = device.allocate(int[].class, LARGE);
            int[] values = new int[LARGE];
            Arrays.fill(values, 100);
            keepBusy(device, array);
            Parked<?> upload = Parked.in(() -> {
                array.upload(values);
                return null;
            });
            whileStalled(() -> add.launch(Run.FOUR, array, 10));
            upload.task.get();
            assertArrayEquals(new int[] {110, 100}, array.slice(3, 5).download());
        }
    }

    @OnEveryFake
    void aDownloadEndsOnAnInterruptWhileAnotherThreadLaunches(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> array = device.allocate(int[].class, LARGE);
            int[] target = new int[LARGE];
            keepBusy(device, array);
            Parked<?> download =
                    Parked.in(() -> assertThrows(WaitInterruptedException.class, () -> array.download(target)));
            whileStalled(() -> {
                for (int i = 0; i < 10; i++) {
                    add.launch(Run.FOUR, array, 1);
                }
                download.thread.interrupt();
                download.task.get();
            });
            assertEquals(11, array.download()[0]);
            assertEquals(0, target[0]);
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void withNoRoomForADetourALaunchOvertakesTheDownload() throws Exception {
        try (Device device = Fake.open("cuda:0")) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> array = device.allocate(int[].class, LARGE);
            keepBusy(device, array);
            Parked<int[]> download = Parked.in(array::download);
            Fake.limitCudaMemory(0);
            whileStalled(() -> add.launch(Run.FOUR, array, 10));
            assertEquals(11, download.task.get()[0]);
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void aPinnedBufferIsUnpinnedOnlyWhenTheGpuIsIdle() {
        try (Device device = Fake.open("cuda:0")) {
            HostBuffer pinned = device.allocatePinned(1 << 20);
            keepBusy(device, device.allocate(int[].class, 4));
            whileStalled(() -> {
                pinned.close();
                device.trim();
                assertTrue(Fake.report().contains("pinned range"));
            });
            assertBecomes(() -> !Fake.report().contains("pinned range"), "it is unpinned");
        }
    }

    @OnEveryFake
    void anAbandonedBusyDeviceDoesNotHoldUpTheCleaningOfAnother(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            abandonBusy(info);
            whileStalled(() -> {
                for (int round = 0; round < 3; round++) {
                    device.allocate(int[].class, 1);
                    assertBecomes(
                            () -> {
                                System.gc();
                                return device.usage().arrays() == 0;
                            },
                            "the array is freed");
                }
            });
        }
    }

    /** The replay blocks in the driver, with its queue locked, until the stall ends. */
    @Test
    @ExtendWith(Fake.class)
    void aLongDriverCallOnOneDeviceDoesNotDelayTheWaitsOfAnother() {
        try (Device busy = Fake.open("cuda:0");
                Device other = Fake.open("cuda:1")) {
            DeviceArray<int[]> array = busy.allocate(int[].class, 4);
            Graph graph = busy.record(steps -> steps.launch(Run.compile(busy).kernel("add"), Run.FOUR, array, 1));
            Fake.stall(true);
            array.fill(5);
            CompletableFuture<Void> filled = busy.queue().mark().toFuture();
            Fake.blockReplays();
            CompletableFuture<Void> replay =
                    CompletableFuture.runAsync(graph::replay, task -> new Thread(task).start());
            assertBecomes(Fake::isReplayBlocked, "the replay is in the driver");
            Fake.stallKernels();
            whileStalled(() -> {
                filled.get();
                other.allocate(int[].class, 4).fill(1);
                other.queue().mark().toFuture().get();
                busy.allocate(int[].class, 4).fill(busy.newQueue(), 1);
                assertFalse(replay.isDone());
            });
            replay.join();
            assertEquals(6, array.download()[0]);
        }
    }

    @OnEveryFake
    void anUnusedQueueCostsLaunchesNoDriverCall(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> first = device.upload(new int[4]);
            DeviceArray<int[]> second = device.upload(new int[4]);
            long[] calls = new long[3];
            for (int round = 0; round < calls.length; round++) {
                if (round == 2) {
                    device.newQueue();
                }
                long before = Fake.callCount();
                for (int i = 0; i < 100; i++) {
                    add.launch(Run.FOUR, i % 2 == 0 ? first : second, 1);
                }
                calls[round] = Fake.callCount() - before;
            }
            assertEquals(calls[1], calls[2]);
            assertEquals(150, first.download()[0]);
        }
    }

    /** Launches a kernel that adds one to an array's first four elements, and does not end. */
    private static DeviceEvent keepBusy(Device device, DeviceArray<int[]> array) {
        Kernel add = Run.compile(device).kernel("add");
        Fake.stallKernels();
        add.launch(Run.FOUR, array, 1);
        return device.queue().mark();
    }

    private static void abandonBusy(DeviceInfo info) {
        Device device = Device.open(info);
        keepBusy(device, device.allocate(int[].class, 4));
    }

    /** Fails if the work does not return. Then it ends the stall. */
    private static void whileStalled(Executable work) {
        try {
            assertTimeoutPreemptively(Duration.ofSeconds(60), work);
        } finally {
            Fake.stall(false);
        }
    }
}
