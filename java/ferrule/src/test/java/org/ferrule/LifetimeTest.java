package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class LifetimeTest {
    private static final Grid ONE = Grid.exactly(1);

    @OnEveryDevice
    void closingTheDeviceClosesAllThatWasMadeFromIt(Device device) {
        Program program = Kernels.common(device);
        Kernel add = program.kernel("add");
        DeviceArray<int[]> array = device.upload(new int[] {1, 2});
        DeviceArray<int[]> slice = array.slice(0, 1);
        CommandQueue queue = device.newQueue();
        DeviceEvent event = queue.mark();
        HostBuffer pinned = device.allocatePinned(8192);
        ByteBuffer escaped = pinned.asByteBuffer();
        device.close();
        device.close();
        assertClosed(() -> device.allocate(int[].class, 1), device.info().id());
        assertClosed(device::queue, "Device");
        assertClosed(() -> program.kernel("add"), "Program");
        assertClosed(() -> add.launch(ONE, array, 1), "Kernel add");
        assertClosed(array::download, "DeviceArray int[2]");
        assertClosed(slice::download, "DeviceArray int[1]");
        assertClosed(queue::finish, "CommandQueue");
        assertClosed(event::await, "DeviceEvent");
        assertClosed(() -> pinned.getInt(0), "HostBuffer");
        assertEquals(0, escaped.getInt(8188));
        array.close();
    }

    @OnEveryDevice
    void closingTheDeviceWaitsForItsWorkThroughAnInterrupt(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1});
        CompletableFuture<Void> work;
        try (CommandQueue queue = device.newQueue()) {
            Kernels.slowCopy(Kernels.common(device), queue, array, array);
            work = queue.mark().toFuture();
        }
        Thread.currentThread().interrupt();
        device.close();
        assertTrue(Thread.interrupted());
        assertNull(work.orTimeout(100, TimeUnit.MILLISECONDS).join());
    }

    @OnEveryDevice
    void aViewClosesWithItsParentButNotTheOtherWayRound(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2});
        DeviceArray<int[]> first = array.slice(0, 1);
        DeviceArray<float[]> viewOfFirst = first.as(float[].class);
        DeviceArray<int[]> second = array.slice(1, 2);
        first.close();
        assertClosed(viewOfFirst::download, "float[1]");
        assertArrayEquals(new int[] {2}, second.download());
        array.close();
        assertClosed(second::download, "int[1]");
        assertClosed(() -> array.slice(0, 1), "int[2]");
    }

    @OnEveryDevice
    void aSliceKeepsItsParentFromBeingCollected(Device device) throws InterruptedException {
        DeviceArray<int[]> slice = device.upload(new int[] {1, 2}).slice(1, 2);
        System.gc();
        Thread.sleep(50);
        assertArrayEquals(new int[] {2}, slice.download());
    }

    @OnEveryDevice
    void pendingWorkKeepsItsMemoryAndProgramThoughCloseDoesNotWait(Device device) {
        for (CommandQueue queue : List.of(device.queue(), device.newQueue())) {
            DeviceArray<int[]> result = device.allocate(int[].class, 1);
            try (Program program = Kernels.common(device);
                    DeviceArray<int[]> source = device.upload(new int[] {42})) {
                Kernels.slowCopy(program, queue, source, result);
            }
            assertFalse(queue.mark().isDone());
            // The pool would hand out the source's memory here, were it free.
            device.upload(new int[] {-1}).close();
            assertArrayEquals(new int[] {42}, result.download());
        }
    }

    @OnEveryDevice
    void theDefaultQueueOutlastsItsClose(Device device) {
        device.queue().close();
        DeviceArray<int[]> array = device.allocate(int[].class, 1);
        array.fill(3);
        assertArrayEquals(new int[] {3}, array.download());
    }

    @OnEveryDevice
    void closeRacesWithUseWithoutHarm(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        for (int round = 0; round < 30; round++) {
            DeviceArray<int[]> array = device.allocate(int[].class, 100_000);
            closeWhile(array::close, () -> {
                add.launch(ONE, array, 1);
                assertTrue(array.download()[0] > 0);
            });
        }
        DeviceArray<int[]> kept = device.allocate(int[].class, 1);
        closeWhile(device::close, () -> {
            try (CommandQueue queue = device.newQueue();
                    DeviceArray<int[]> array = device.upload(new int[100_000])) {
                add.launch(queue, ONE, kept, 1);
                add.launch(queue, ONE, array, 1);
                assertEquals(1, array.download()[0]);
            }
        });
    }

    @OnEveryDevice
    void objectsMoveBetweenThreads(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        AtomicReference<DeviceArray<int[]>> array = new AtomicReference<>();
        Threads.run(1, index -> array.set(device.upload(new int[] {1})));
        Threads.run(1, index -> add.launch(ONE, array.get(), 2));
        assertArrayEquals(new int[] {3}, array.get().download());
        Threads.run(1, index -> array.get().close());
        assertClosed(array.get()::download, "DeviceArray");
    }

    @OnEveryDevice
    void virtualThreadsLaunchAndWait(Device device) throws Exception {
        Jvm jvm = Jvm.running(VirtualThreads.class).on(device).withJdk(21);
        assertEquals("[200]", jvm.output());
    }

    static final class VirtualThreads {
        public static void main(String[] args) throws Exception {
            try (Device device = Device.best()) {
                Kernel add = Kernels.common(device).kernel("add");
                DeviceArray<int[]> sum = device.allocate(int[].class, 1);
                ExecutorService threads = (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
                Callable<int[]> task = () -> {
                    add.launch(ONE, sum, 1);
                    return sum.download();
                };
                for (Future<int[]> seen : threads.invokeAll(Collections.nCopies(200, task))) {
                    assertTrue(seen.get()[0] > 0);
                }
                System.out.println(Arrays.toString(sum.download()));
            }
        }
    }

    /** Two threads repeat a use until it is refused, while two others close. */
    private static void closeWhile(Runnable close, Runnable use) {
        AtomicInteger uses = new AtomicInteger();
        Threads.run(4, index -> {
            if (index < 2) {
                assertClosed(
                        () -> {
                            while (uses.incrementAndGet() > 0) {
                                use.run();
                            }
                        },
                        "");
            } else {
                for (long end = System.nanoTime() + 2_000_000_000; uses.get() < 8 && System.nanoTime() < end; ) {
                    Thread.onSpinWait();
                }
                close.run();
            }
        });
    }
}
