package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.logging.Logger;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.Source;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.function.Executable;

/** A failed check reaches the program as the JVM's exception, and what the kernel has written never passes for a result. */
class FailureTest {
    @SuppressWarnings("serial")
    private static final class Refused extends RuntimeException {
        private Refused(String message) {
            super(message);
        }
    }

    static final class Kernels {
        @JavaKernel
        static void divide(int[] x, int divisor) {
            x[Work.globalId(0)] /= divisor;
        }
    }

    @OnEveryDevice
    void anIndexOutOfBoundsHasItsLineAndNothingIsCopiedBack(Device device) {
        int[] x = {1, 2, 3};
        Parallel.Body body = i -> x[i] = 0;
        Exception expected = assertThrows(ArrayIndexOutOfBoundsException.class, () -> body.run(3));
        Exception thrown = assertThrows(
                ArrayIndexOutOfBoundsException.class, () -> Parallel.on(device).forEach(4, body));
        assertEquals(expected.getMessage(), thrown.getMessage());
        assertEquals(expected.getStackTrace()[0].getLineNumber(), thrown.getStackTrace()[0].getLineNumber());
        assertEquals("FailureTest.java", thrown.getStackTrace()[0].getFileName());
        assertArrayEquals(new int[] {1, 2, 3}, x);
        device.queue().finish();
        Parallel.on(device).forEach(3, body);
        assertArrayEquals(new int[3], x);
    }

    @OnEveryDevice
    void aKernelThrowsItsOwnExceptionEvenIfItWritesNothing(Device device) {
        int[] x = {1, -2, 3};
        Parallel.Body body = i -> {
            if (x[i] < 0) {
                throw new Refused("a \"negative\" */ value\n");
            }
        };
        assertFails(Refused.class, () -> Parallel.on(device).forEach(3, body), "a \"negative\" */ value\n");
    }

    @OnEveryDevice
    void nothingIsWrittenBeyondASlice(Device device) {
        DeviceArray<int[]> whole = device.allocate(int[].class, 1024);
        DeviceArray<int[]> part = whole.slice(256, 512);
        Parallel.on(device).forEach(4, i -> {
            for (int k = 250 + i; k < 300; k += 4) {
                Work.elements(part)[k] = 1;
            }
        });
        assertThrows(ArrayIndexOutOfBoundsException.class, whole::download);
        assertArrayEquals(new int[512], whole.slice(512, 1024).download());
    }

    @OnEveryDevice
    void aMarkedArrayThrowsUntilItIsWhollyOverwritten(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, 4);
        List<Runnable> repairs = List.of(
                () -> x.fill(7),
                () -> x.upload(new int[] {7, 7, 7, 7}),
                () -> device.upload(new int[] {7, 7, 7, 7}).copyTo(x),
                () -> Parallel.on(device).forEach(4, i -> Work.elements(x)[i] = 7));
        for (Runnable repair : repairs) {
            divide(device.queue(), x, 0);
            x.slice(0, 3).fill(1);
            assertArrayEquals(new int[] {1, 1, 1}, x.slice(0, 3).download());
            assertDivision(x::download);
            assertDivision(x::download);
            repair.run();
            divide(device.queue(), x, 7);
            assertArrayEquals(new int[] {1, 1, 1, 1}, x.download());
        }
    }

    @OnEveryDevice
    void anOverwriteBeforeAnyWaitClearsTheMarkToo(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, 2);
        divide(device.queue(), x, 0);
        x.fill(6);
        divide(device.queue(), x, 2);
        assertArrayEquals(new int[] {3, 3}, x.download());
        assertDivision(device.queue()::finish);
    }

    @OnEveryDevice
    void marksPassToWhatLaterWorkComputesAndToNothingElse(Device device) {
        Kernel copy = device.compile(Source.of("""
                        #include <ferrule.h>
                        kernel void copy(global const int* from, global int* to) { to[0] = from[0]; }
                        """)).kernel("copy");
        List<DeviceArray<int[]>> x = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            x.add(device.upload(new int[] {i}));
        }
        CommandQueue other = device.newQueue();
        divide(device.queue(), x.get(0), 1);
        x.get(0).copyTo(x.get(1));
        divide(device.queue(), x.get(0), 0);
        divide(device.queue(), x.get(2), 1);
        x.get(0).copyTo(other, x.get(3));
        copy.launch(other, Grid.exactly(1), x.get(3), x.get(4));
        copy.prepare(Grid.exactly(1), x.get(4), x.get(5)).launch();
        device.queue()
                .capture(() -> copy.launch(Grid.exactly(1), x.get(5), x.get(6)))
                .replay();
        copy.launch(Grid.exactly(1), x.get(7), x.get(6));
        DeviceArray<int[]> last = x.get(6);
        int[] onHeap = {-1};
        assertDivision(() -> Parallel.on(device).forEach(1, i -> onHeap[i] = Work.elements(last)[i]));
        List.of(0, 3, 4, 5, 6).forEach(i -> assertDivision(x.get(i)::download));
        assertEquals(
                List.of(0, 2, 7),
                List.of(1, 2, 7).stream().map(i -> x.get(i).download()[0]).toList());
        assertEquals(-1, onHeap[0]);
    }

    @OnEveryDevice
    void aBufferThatIsDownloadedAsynchronouslyIsMarked(Device device) {
        DeviceArray<int[]> x = device.upload(new int[] {8});
        HostBuffer buffer = device.allocatePinned(4);
        divide(device.queue(), x, 0);
        DeviceEvent copied = x.downloadAsync(device.queue(), buffer);
        assertDivision(copied::await);
        assertDivision(() -> buffer.getInt(0));
        x.fill(5);
        x.downloadAsync(device.queue(), buffer);
        assertEquals(5, buffer.getInt(0));
    }

    @OnEveryDevice
    void aWaitThrowsAFailureOnceAndOnlyIfItComesAfterIt(Device device) throws Exception {
        CommandQueue queue = device.newQueue();
        DeviceArray<int[]> x = device.allocate(int[].class, 1);
        divide(queue, x, 1);
        DeviceEvent before = queue.mark();
        divide(queue, x, 0);
        DeviceEvent after = queue.mark();
        before.await();
        device.queue().finish();
        assertDivision(after::await);
        after.await();
        queue.finish();
        divide(queue, x, 0);
        assertDivision(queue::finish);
        queue.finish();
        divide(queue, x, 0);
        assertInstanceOf(
                ArithmeticException.class,
                assertThrows(ExecutionException.class, queue.mark().toFuture()::get)
                        .getCause());
    }

    @OnEveryDevice
    void preparedLaunchesAndGraphsReportTheirFailures(Device device) {
        DeviceArray<int[]> x = device.upload(new int[] {8});
        DeviceArray<int[]> y = device.upload(new int[] {8});
        PreparedLaunch step =
                Parallel.on(device).compile(Kernels.class).kernel("divide").prepare(Grid.exactly(1), x, 0);
        Graph graph = device.queue().capture(() -> {
            step.launch();
            divide(device.queue(), y, 2);
        });
        for (Runnable launch : List.<Runnable>of(step::launch, graph::replay, graph::replay)) {
            step.set(1, 0);
            launch.run();
            assertDivision(device.queue()::finish);
            assertDivision(x::download);
            x.fill(8);
            y.fill(8);
            step.set(1, 4);
            launch.run();
            assertArrayEquals(new int[] {2}, x.download());
        }
        assertArrayEquals(new int[] {4}, y.download());
        device.queue().capture(() -> divide(device.queue(), y, 0)).replay();
        assertDivision(y::download);
    }

    @OnEveryDevice
    void noneOfMoreFailuresThanTheLogHoldsIsLost(Device device) {
        List<DeviceArray<int[]>> arrays = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            arrays.add(device.upload(new int[] {1}));
            divide(device.queue(), arrays.get(i), i < 5 ? 1 : 0);
        }
        arrays.subList(5, 100).forEach(array -> assertDivision(array::download));
        assertArrayEquals(new int[] {1}, arrays.get(4).download());
    }

    @OnEveryDevice
    void threadsOnOneQueueGetTheirOwnFailures(Device device) {
        Threads.run(4, thread -> {
            for (int round = 0; round < 40; round++) {
                int[] x = {12};
                int divisor = (thread + round) % 3;
                Executable call = () -> Parallel.on(device).forEach(1, i -> x[i] /= divisor);
                if (divisor == 0) {
                    assertDivision(call);
                } else {
                    assertDoesNotThrow(call);
                    assertEquals(12 / divisor, x[0]);
                }
            }
        });
    }

    @OnEveryDevice
    void closingADeviceLogsAFailureThatNobodyHasSeen(Device device) {
        List<Throwable> logged = new ArrayList<>();
        Logger logger = Logger.getLogger("org.ferrule");
        logger.setFilter(record -> record.getThrown() == null || !logged.add(record.getThrown()));
        try {
            divide(device.queue(), device.allocate(int[].class, 1), 0);
            device.close();
        } finally {
            logger.setFilter(null);
        }
        assertTrue(logged.stream().anyMatch(ArithmeticException.class::isInstance), logged::toString);
    }

    @OnEveryDevice
    void relaxedChecksGiveTheSameResults(Device device) {
        int[] x = {1, 2, 3, 4, 5, 6};
        int[] sums = new int[2];
        int width = x.length / sums.length;
        Parallel.on(device, Relax.CHECKS).forEach(2, row -> {
            for (int k = 0; k < width; k++) {
                sums[row] += 12 / x[row * width + k];
            }
        });
        assertArrayEquals(new int[] {22, 7}, sums);
    }

    private static void divide(CommandQueue queue, DeviceArray<int[]> x, int divisor) {
        Parallel.on(queue).forEach(x.length(), i -> Work.elements(x)[i] /= divisor);
    }

    private static void assertDivision(Executable call) {
        assertFails(ArithmeticException.class, call, "/ by zero");
    }
}
