package org.ferrule.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUstream;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

/** Copies of Java arrays must not keep the garbage collector from its work. */
class CollectorTest {
    private static final List<String> COLLECTORS = List.of("G1", "Parallel", "Serial", "Z");
    private static final int HEAP_MIB = 256;

    static final class Stall {
        static volatile byte[] garbage;

        public static void main(String[] args) throws Exception {
            try (Device device = Device.best()) {
                DeviceArray<int[]> array = device.allocate(int[].class, 4 << 20);
                array.download();
                Runnable release = holdUp(device.queue(), array);
                FutureTask<int[]> download = new FutureTask<>(array::download);
                Thread waiting = new Thread(download);
                waiting.start();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                // Several heaps' worth, so that it cannot end without collections.
                for (int i = 0; i < 4 * 16 * HEAP_MIB; i++) {
                    garbage = new byte[64 << 10];
                }
                boolean waited = !download.isDone();
                release.run();
                System.out.println(waited + " " + download.get().length);
            }
        }

        /** Puts work on the array that ends only when the result is run. */
        private static Runnable holdUp(CommandQueue queue, DeviceArray<?> array) {
            CommandQueue.Borrow borrow = queue.borrow(array);
            try (borrow) {
                if (queue.device().info().backend() == Backend.CUDA) {
                    CompletableFuture<Void> gate = new CompletableFuture<>();
                    CU.cuLaunchHostFunc(CUstream.of(queue), gate::join);
                    return () -> gate.complete(null);
                }
                CLEvent gate = CL.clCreateUserEvent(CLContext.of(queue.device()));
                CL.clEnqueueBarrierWithWaitList(CLCommandQueue.of(queue), new CLEvent[] {gate}, null);
                return () -> CL.clSetUserEventStatus(gate, 0);
            }
        }
    }

    static final class Crowded {
        static volatile byte[] garbage;
        static volatile boolean copied;

        public static void main(String[] args) {
            int[] values = new int[16 << 20];
            byte[][] kept = new byte[120 * 16][64 << 10];
            try (Device device = Device.best()) {
                DeviceArray<int[]> array = device.upload(values);
                Threads.run(3, thread -> {
                    try {
                        while (thread != 0 && !copied) {
                            garbage = new byte[64 << 10];
                        }
                        for (int round = 0; thread == 0 && round < 20; round++) {
                            array.upload(values);
                            array.download(values);
                        }
                    } finally {
                        copied = true;
                    }
                });
            }
            System.out.println(kept.length);
        }
    }

    @OnEveryDevice
    void aDownloadThatWaitsLetsAnotherThreadAllocate(Device device) throws Exception {
        assertOnEachCollector(Stall.class, device, "true 4194304");
    }

    @OnEveryDevice
    void copiesOnANearlyFullHeapCauseNoOutOfMemoryError(Device device) throws Exception {
        assertOnEachCollector(Crowded.class, device, "1920");
    }

    private static void assertOnEachCollector(Class<?> main, Device device, String expected) throws Exception {
        for (String collector : COLLECTORS) {
            Jvm.Result result = Jvm.running(main)
                    .option("-XX:+Use" + collector + "GC")
                    .option("-Xmx" + HEAP_MIB + "m")
                    // As docs/safety.md advises for a crowded heap. With the default of 2, one run in ten
                    // fails on JDK 17.
                    .option("-XX:+UnlockDiagnosticVMOptions")
                    .option("-XX:+IgnoreUnrecognizedVMOptions")
                    .option("-XX:GCLockerRetryAllocationCount=100")
                    .on(device)
                    .run();
            assertEquals(expected, result.out(), () -> collector + ": " + result);
        }
    }
}
