package org.ferrule.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.CUdevice_attribute;
import org.ferrule.memory.HostBuffer;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLKernel;

/** What the two forms of the C API add to a cheap function that passes one number through a pointer. */
final class Calls {
    private static final int BATCH = 200_000;
    private static final int ROUNDS = 31;
    private static final int WARP_SIZE = CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Calls() {}

    static void measure(Device device, Baseline baseline, Table table) {
        try (HostBuffer value = HostBuffer.allocate(Integer.BYTES)) {
            long address = value.address();
            if (device.info().backend() == Backend.CUDA) {
                CUdevice gpu = CUdevice.of(device);
                compare(
                        device,
                        "cuDeviceGetAttribute",
                        () -> rawCuda(address, gpu),
                        () -> checkedCuda(gpu),
                        baseline,
                        table);
            } else {
                CLKernel kernel = new CLKernel(baseline.handles().kernel());
                compare(
                        device,
                        "clSetKernelArg",
                        () -> rawOpenCl(address, kernel),
                        () -> checkedOpenCl(kernel),
                        baseline,
                        table);
            }
        }
    }

    private static void compare(
            Device device, String name, Runnable raw, Runnable checked, Baseline baseline, Table table) {
        double[] nanos = Rounds.medians(ROUNDS, List.of(timed(raw), timed(checked), timed(() -> baseline.call(BATCH))));
        table.add(Row.of(device, "n" + name, "ns", nanos[0]).limit(nanos[2]).garbage(allocated(raw)));
        table.add(Row.of(device, name, "ns", nanos[1]).limit(nanos[2]).garbage(allocated(checked)));
    }

    private static DoubleSupplier timed(Runnable batch) {
        return () -> {
            long start = System.nanoTime();
            batch.run();
            return (double) (System.nanoTime() - start) / BATCH;
        };
    }

    private static double allocated(Runnable batch) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        batch.run();
        return (double) (THREADS.getCurrentThreadAllocatedBytes() - before) / BATCH;
    }

    private static void rawCuda(long address, CUdevice gpu) {
        for (int i = 0; i < BATCH; i++) {
            CU.ncuDeviceGetAttribute(address, WARP_SIZE, gpu.address());
        }
    }

    private static void checkedCuda(CUdevice gpu) {
        for (int i = 0; i < BATCH; i++) {
            CU.cuDeviceGetAttribute(WARP_SIZE, gpu);
        }
    }

    private static void rawOpenCl(long address, CLKernel kernel) {
        for (int i = 0; i < BATCH; i++) {
            CL.nclSetKernelArg(kernel.address(), 3, Integer.BYTES, address);
        }
    }

    private static void checkedOpenCl(CLKernel kernel) {
        for (int i = 0; i < BATCH; i++) {
            CL.clSetKernelArg(kernel, 3, 0);
        }
    }
}
