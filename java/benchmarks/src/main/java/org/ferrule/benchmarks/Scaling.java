package org.ferrule.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.DeviceInfo;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUstream;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;

/** What ten times the arrays, pending events or kernels cost in time and in host memory. */
final class Scaling {
    private static final int ROUNDS = 7;

    private Scaling() {}

    static void measure(Device device, Table table) {
        compare(device, table, "arrays", 5000, count -> arrays(device, count));
        // A GPU's queue is full at some thousands, and its driver then blocks.
        compare(
                device,
                table,
                "pending events",
                device.info().kind() == DeviceInfo.Kind.CPU ? 1000 : 100,
                count -> events(device, count));
        compare(device, table, "kernels", 50, count -> kernels(device, count));
    }

    /** {@code make} makes so many things, and returns what ends them. */
    private static void compare(Device device, Table table, String what, int count, IntFunction<Runnable> make) {
        double[] millis = Rounds.medians(ROUNDS, List.of(millis(make, count), millis(make, 10 * count)));
        table.add(Row.of(device, 10 * count + " " + what + ", time", "ms", millis[1])
                .limit(millis[0]));
        double[] kib = Rounds.medians(ROUNDS, List.of(kib(make, count), kib(make, 10 * count)));
        table.add(Row.of(device, 10 * count + " " + what + ", memory", "KiB", kib[1])
                .limit(kib[0]));
    }

    private static DoubleSupplier millis(IntFunction<Runnable> make, int count) {
        return () -> {
            System.gc();
            long start = System.nanoTime();
            make.apply(count).run();
            return (double) (System.nanoTime() - start) / 1e6;
        };
    }

    private static DoubleSupplier kib(IntFunction<Runnable> make, int count) {
        return () -> {
            long before = bytesInUse();
            Runnable end = make.apply(count);
            long added = bytesInUse() - before;
            end.run();
            return (double) added / 1024;
        };
    }

    private static long bytesInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + Baseline.allocatedBytes();
    }

    private static Runnable arrays(Device device, int count) {
        List<DeviceArray<int[]>> arrays = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            arrays.add(device.allocate(int[].class, 64));
        }
        device.queue().finish();
        return () -> arrays.forEach(DeviceArray::close);
    }

    private static Runnable events(Device device, int count) {
        CommandQueue queue = device.queue();
        CompletableFuture<Boolean> gate = holdUp(queue);
        List<DeviceEvent> events =
                IntStream.range(0, count).mapToObj(i -> queue.mark()).toList();
        CompletableFuture<?>[] futures =
                events.stream().map(DeviceEvent::toFuture).toArray(CompletableFuture<?>[]::new);
        return () -> {
            gate.complete(true);
            CompletableFuture.allOf(futures).join();
            events.forEach(DeviceEvent::close);
        };
    }

    /** The gate opens by itself in the end, since a driver's queue may block when it is full. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static CompletableFuture<Boolean> holdUp(CommandQueue queue) {
        CompletableFuture<Boolean> gate =
                new CompletableFuture<Boolean>().completeOnTimeout(false, 1, TimeUnit.SECONDS);
        if (queue.device().info().backend() == Backend.CUDA) {
            CU.cuLaunchHostFunc(CUstream.of(queue), gate::join);
        } else {
            CLEvent event = CL.clCreateUserEvent(CLContext.of(queue.device()));
            CL.clEnqueueBarrierWithWaitList(CLCommandQueue.of(queue), new CLEvent[] {event}, null);
            gate.thenRun(() -> {
                CL.clSetUserEventStatus(event, 0);
                CL.clReleaseEvent(event);
            });
        }
        return gate;
    }

    /** After the first round, the program comes from the cache. */
    private static Runnable kernels(Device device, int count) {
        String kernel = device.info().backend() == Backend.CUDA
                ? "extern \"C\" __global__ void k%1$d(int* a) { *a = %1$d; }\n"
                : "kernel void k%1$d(global int* a) { *a = %1$d; }\n";
        Program program = device.compile(
                Source.of(IntStream.range(0, count).mapToObj(kernel::formatted).collect(Collectors.joining())));
        try (DeviceArray<int[]> array = device.allocate(int[].class, 1)) {
            program.kernelNames().forEach(name -> program.kernel(name).launch(Grid.exactly(1), array));
            device.queue().finish();
        }
        return program::close;
    }
}
