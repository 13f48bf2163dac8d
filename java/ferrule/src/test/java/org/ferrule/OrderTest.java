package org.ferrule;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.ferrule.error.UnavailableException;
import org.ferrule.error.WaitInterruptedException;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLMem;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class OrderTest {
    private static final Grid ONE = Grid.exactly(1);

    @OnEveryDevice
    void aReadOnAnotherQueueFollowsAWrite(Device device) {
        Program kernels = Kernels.common(device);
        DeviceArray<int[]> middle = device.allocate(int[].class, 1);
        DeviceArray<int[]> result = device.allocate(int[].class, 1);
        try (CommandQueue closedAtOnce = device.newQueue()) {
            Kernels.slowCopy(kernels, closedAtOnce, device.upload(new int[] {42}), middle);
        }
        kernels.kernel("copy").launch(device.newQueue(), ONE, middle, result);
        assertArrayEquals(new int[] {42}, result.download());
    }

    @OnEveryDevice
    void writesFollowARead(Device device) {
        Program kernels = Kernels.common(device);
        DeviceArray<int[]> source = device.upload(new int[] {42});
        DeviceArray<int[]> first = device.allocate(int[].class, 1);
        DeviceArray<int[]> second = device.allocate(int[].class, 1);
        Kernels.slowCopy(kernels, device.newQueue(), source, first);
        source.fill(7);
        Kernels.slowCopy(kernels, device.newQueue(), source, second);
        source.upload(new int[] {1});
        assertArrayEquals(new int[] {42}, first.download());
        assertArrayEquals(new int[] {7}, second.download());
    }

    @OnEveryDevice
    void readsAndDisjointSlicesDoNotWaitForEachOther(Device device) {
        assumeTrue(device.info().computeUnits() > 1, "the device runs one thing at a time");
        Program kernels = Kernels.common(device);
        int half = Math.max(1, device.info().sliceAlignment() / Integer.BYTES);
        DeviceArray<int[]> source = device.upload(new int[] {42});
        DeviceArray<int[]> both = device.allocate(int[].class, 2L * half);
        DeviceArray<int[]> upper = both.slice(half, half + 1);
        CommandQueue other = queueWithTimes(device);
        // A driver may compile or load a kernel at its first launch, and wait for the device to do so.
        kernels.kernel("copy").launch(other, ONE, source, upper);
        upper.fill(0);

        Kernels.slowCopy(kernels, device.queue(), source, both.slice(0, 1));
        DeviceEvent slow = device.queue().mark();
        assertArrayEquals(new int[] {42}, source.download());
        assertFalse(slow.isDone(), "the download of what is only read waited");
        assertArrayEquals(new int[] {0}, upper.download());
        assertFalse(slow.isDone(), "the download of another slice waited");
        kernels.kernel("copy").launch(other, ONE, source, upper);
        assertEndsBefore(device, other.mark(), slow);
        assertArrayEquals(new int[] {42}, upper.download());
        assertEquals(42, both.download()[0]);
    }

    @OnEveryDevice
    void workOnOtherArraysDoesNotWaitForAQueue(Device device) {
        assumeTrue(device.info().computeUnits() > 1, "the device runs one thing at a time");
        Program kernels = Kernels.common(device);
        DeviceArray<int[]> busy = device.allocate(int[].class, 1);
        DeviceArray<int[]> free = device.allocate(int[].class, 1);
        CommandQueue other = queueWithTimes(device);
        kernels.kernel("add").launch(other, ONE, free, 1);
        other.finish();

        Kernels.slowCopy(kernels, device.queue(), busy, busy);
        DeviceEvent slow = device.queue().mark();
        free.upload(new int[] {41});
        assertFalse(slow.isDone(), "the upload waited");
        kernels.kernel("add").launch(other, ONE, free, 1);
        assertEndsBefore(device, other.mark(), slow);
        assertArrayEquals(new int[] {42}, free.download());
    }

    /** PoCL aborts on this, unless it is kept from unloading kernels. */
    @OnEveryDevice
    void launchesOfOneKernelWithGrowingGridsOverlap(Device device) {
        Program kernels = Kernels.common(device);
        Kernel slowCopy = kernels.kernel("slow_copy");
        DeviceArray<int[]> source = device.upload(IntStream.range(0, 9).toArray());
        DeviceArray<int[]> wide = device.allocate(int[].class, 9);
        Kernels.slowCopy(kernels, device.queue(), source, device.allocate(int[].class, 1));
        assertFalse(device.queue().mark().await(Duration.ofMillis(20)));
        slowCopy.launch(device.newQueue(), Grid.exactly(9).inGroupsOf(1), source, wide, 1);
        assertArrayEquals(source.download(), wide.download());
        device.queue().finish();
    }

    /** The C API watches through a queue of its own, so that nothing flushes the queue that has the work. */
    @OnEveryDevice(Backend.OPENCL)
    void enqueuedWorkStartsWithoutAFurtherCall(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> array = device.upload(new int[] {0});
        CLMem memory = CLMem.of(array);
        CLCommandQueue watcher = CL.clCreateCommandQueue(CLContext.of(device), CLDevice.of(device), 0);
        IntConsumer assertArrives = expected -> assertBecomes(
                () -> {
                    int[] seen = new int[1];
                    CL.clEnqueueReadBuffer(watcher, memory, true, 0, seen);
                    return seen[0] == expected;
                },
                "the work runs");
        array.fill(5);
        assertArrives.accept(5);
        for (int repeat = 1; repeat <= 3; repeat++) {
            add.launch(ONE, array, 1);
            assertArrives.accept(5 + repeat);
        }
        device.record(steps -> steps.fill(array, 42)).replay();
        assertArrives.accept(42);
        CL.clReleaseCommandQueue(watcher);
    }

    @OnEveryDevice
    void aDownloadNeverSeesHalfOfAnotherThreadsWork(Device device) {
        DeviceArray<int[]> array = device.allocate(int[].class, 4 << 20);
        Threads.run(3, index -> {
            int[] values = new int[4 << 20];
            for (int round = 0; round < 20; round++) {
                if (index == 0) {
                    array.fill(round);
                    device.queue().finish();
                } else if (index == 1) {
                    Arrays.fill(values, -round);
                    array.upload(values);
                } else {
                    array.download(values);
                    assertTrue(Arrays.stream(values).allMatch(value -> value == values[0]));
                }
            }
        });
    }

    @OnEveryDevice
    void waitForHoldsAQueueBack(Device device) {
        CommandQueue other = device.newQueue();
        DeviceEvent slow = slowWork(device);
        other.waitFor(slow);
        other.finish();
        assertTrue(slow.isDone());
    }

    @OnEveryDevice
    void aBorrowFallsIntoTheArraysOrderAndHoldsIt(Device device) {
        DeviceArray<int[]> array = device.allocate(int[].class, 1);
        CommandQueue other = device.newQueue();
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {1}), array);
        DeviceEvent slow = device.queue().mark();
        CommandQueue.Borrow borrow = other.borrow(array);
        array.close();
        other.finish();
        assertTrue(slow.await(Duration.ofMillis(50)));
        borrow.close();
        borrow.close();
        assertClosed(() -> other.borrow(array), "DeviceArray");
    }

    /** On OpenCL, the first event moves a queue to another {@code cl_command_queue}. */
    @OnEveryDevice
    void workAfterAQueuesFirstEventFollowsTheWorkBeforeIt(Device device) {
        Program common = Kernels.common(device);
        DeviceArray<int[]> from = device.upload(new int[] {7});
        DeviceArray<int[]> to = device.allocate(int[].class, 1);
        common.kernel("slow_copy").launch(Grid.exactly(1), from, to, 60_000);
        device.queue().mark().close();
        common.kernel("add").launch(Grid.exactly(1), to, 1);
        assertArrayEquals(new int[] {8}, to.download());
    }

    @OnEveryDevice
    void eventsTimeOutCompleteAndTellTheTime(Device device) throws Exception {
        long before = System.nanoTime();
        DeviceEvent start = device.queue().mark();
        DeviceEvent end = slowWork(device);
        assertFalse(end.await(Duration.ofMillis(5)));
        CompletableFuture<Void> future = end.toFuture();
        assertFalse(future.isDone());
        if (Drivers.hasClock(device)) {
            Duration time = end.timeSince(start);
            assertTrue(
                    time.toMillis() >= 5 && time.toNanos() <= 1.1 * (double) (System.nanoTime() - before),
                    time::toString);
        } else {
            assertFails(UnavailableException.class, () -> end.timeSince(start), "keeps no times");
        }
        assertNull(future.get());
        assertTrue(end.await(Duration.ofSeconds(Long.MAX_VALUE)));
    }

    @OnEveryDevice
    void manyFuturesCompleteAfterTheirEventsAreClosedAndMayUseTheDevice(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1});
        slowWork(device).close();
        List<CompletableFuture<int[]>> futures = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            try (DeviceEvent event = device.queue().mark()) {
                futures.add(event.toFuture().thenApply(nothing -> array.download()));
            }
        }
        System.gc();
        assertEquals(500, futures.stream().mapToInt(future -> future.join()[0]).sum());
    }

    @OnEveryDevice
    void closingAnEventDoesNotEndAWaitForIt(Device device) {
        DeviceEvent event = slowWork(device);
        DeviceEvent twin = device.queue().mark();
        CompletableFuture<Void> future = event.toFuture();
        event.close();
        assertClosed(event::await, "DeviceEvent");
        assertFalse(future.isDone());
        future.join();
        assertTrue(twin.await(Duration.ofMillis(50)));
    }

    @OnEveryDevice
    void anInterruptEndsAWaitAndHarmsNothing(Device device) {
        DeviceArray<int[]> result = device.allocate(int[].class, 1);
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {42}), result);
        int[] target = {-1};
        Thread.currentThread().interrupt();
        try {
            assertThrows(WaitInterruptedException.class, () -> result.download(target));
            assertThrows(WaitInterruptedException.class, device.queue()::finish);
            assertThrows(WaitInterruptedException.class, device.queue().mark()::await);
        } finally {
            assertTrue(Thread.interrupted());
        }
        assertArrayEquals(new int[] {42}, result.download());
        assertArrayEquals(new int[] {-1}, target);
    }

    /** On NVIDIA's OpenCL, a queue's first event can be held up by the work of other queues. */
    private static CommandQueue queueWithTimes(Device device) {
        CommandQueue queue = device.newQueue();
        queue.mark().await();
        return queue;
    }

    /** By the device's clock: NVIDIA's OpenCL tells the host of an event only after earlier work on other queues. */
    private static void assertEndsBefore(Device device, DeviceEvent fast, DeviceEvent slow) {
        if (!Drivers.hasClock(device)) {
            fast.await();
            assertFalse(slow.isDone(), "the launch waited");
            return;
        }
        Duration lead = slow.timeSince(fast);
        assertTrue(lead.toMillis() > 10, () -> "the launch waited: it ended only " + lead + " earlier");
    }

    private static DeviceEvent slowWork(Device device) {
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[1]), device.upload(new int[1]));
        return device.queue().mark();
    }
}
