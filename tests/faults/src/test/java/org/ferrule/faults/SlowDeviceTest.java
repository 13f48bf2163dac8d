package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.DeviceInfo;
import org.ferrule.Kernel;
import org.ferrule.error.WaitInterruptedException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

/** The device does no work until a test lets it, so each wait is sure to be a long one. */
class SlowDeviceTest {
    /** Every way to wait for work that is stalled. When that has run, the array holds ones. */
    private record Waits(DeviceArray<int[]> array, DeviceArray<int[]> large, DeviceEvent event, HostBuffer pinned) {
        static Waits on(Device device) {
            DeviceArray<int[]> array = device.upload(new int[4]);
            // A small upload only enters the queue, so it takes a large one to wait.
            DeviceArray<int[]> large = device.upload(new int[20_000]);
            HostBuffer pinned = device.allocatePinned(array.byteSize());
            Kernel add = Run.compile(device).kernel("add");
            Fake.stall(true);
            add.launch(Run.FOUR, large, 1);
            add.launch(Run.FOUR, array, 1);
            return new Waits(array, large, array.downloadAsync(device.queue(), pinned), pinned);
        }

        List<Runnable> all() {
            return List.of(
                    array::download,
                    () -> large.upload(new int[20_000]),
                    array.device().queue()::finish,
                    event::await,
                    () -> event.await(Duration.ofDays(1)),
                    () -> pinned.getInt(0));
        }

        void assertRight() {
            assertArrayEquals(new int[] {1, 1, 1, 1}, array.download());
            assertEquals(1, pinned.getInt(0));
        }
    }

    static final class OneCarrier {
        public static void main(String[] args) throws Exception {
            ExecutorService threads = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            try (Device device = Device.best()) {
                Waits waits = Waits.on(device);
                List<Future<?>> waiting = new ArrayList<>();
                waits.all().forEach(wait -> waiting.add(threads.submit(wait)));
                // It gets the carrier only once all the others have let go of it.
                threads.submit(() -> Fake.stall(false)).get();
                for (Future<?> wait : waiting) {
                    wait.get();
                }
                waits.assertRight();
            }
            System.out.println("right");
        }
    }

    @OnEveryFake
    void anInterruptEndsEachWaitAndHarmsNothing(DeviceInfo info) throws Exception {
        try (Device device = Device.open(info)) {
            Waits waits = Waits.on(device);
            for (Runnable wait : waits.all()) {
                FutureTask<Boolean> task = new FutureTask<>(() -> {
                    assertThrows(WaitInterruptedException.class, wait::run);
                    return Thread.interrupted();
                });
                Thread thread = new Thread(task);
                thread.start();
                assertBecomes(() -> thread.getState() == Thread.State.TIMED_WAITING, "it waits");
                thread.interrupt();
                assertTrue(task.get());
            }
            Fake.stall(false);
            waits.assertRight();
        }
    }

    @OnEveryFake
    void aWaitTimesOutAndTheWorkGoesOn(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            Waits waits = Waits.on(device);
            for (int millis : new int[] {-1, 0, 1, 20}) {
                assertFalse(waits.event.await(Duration.ofMillis(millis)));
                assertFalse(device.queue().finish(Duration.ofMillis(millis)));
            }
            Fake.stall(false);
            assertTrue(device.queue().finish(Duration.ofDays(1)));
            waits.assertRight();
        }
    }

    @Test
    void aVirtualThreadThatWaitsLeavesItsCarrier() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "virtual threads came with JDK 21");
        Jvm jvm = Jvm.running(OneCarrier.class)
                .option("-Djdk.virtualThreadScheduler.parallelism=1")
                .option("-Djdk.virtualThreadScheduler.maxPoolSize=1");
        assertEquals("right", jvm.output());
    }

    @OnEveryFake
    void tenThousandPendingCopiesCompleteOnceEachWithFewThreadsAndAreThenCollected(DeviceInfo info) {
        int count = 10_000;
        try (Device device = Device.open(info)) {
            DeviceArray<int[]> array = device.upload(IntStream.range(0, count).toArray());
            HostBuffer pinned = device.allocatePinned(array.byteSize());
            int threads = ManagementFactory.getThreadMXBean().getThreadCount();
            ManagementFactory.getThreadMXBean().resetPeakThreadCount();
            AtomicInteger completed = new AtomicInteger();
            Fake.stall(true);
            List<WeakReference<?>> futures = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                DeviceEvent event =
                        array.slice(i, i + 1L).downloadAsync(device.queue(), pinned.slice(4L * i, 4L * i + 4));
                futures.add(new WeakReference<>(event.toFuture().thenRun(completed::incrementAndGet)));
            }
            assertEquals(0, completed.get());
            Fake.stall(false);
            assertBecomes(() -> completed.get() == count, "all complete");
            int spare = Runtime.getRuntime().availableProcessors() + 1;
            assertTrue(ManagementFactory.getThreadMXBean().getPeakThreadCount() <= threads + spare);
            assertEquals(count - 1, pinned.getInt(4L * count - 4));
            assertCollected(futures.get(count - 1), "the last future");
            assertBecomes(() -> futures.stream().allMatch(future -> future.refersTo(null)), "all are collected");
            assertEquals(count, completed.get());
        }
    }
}
