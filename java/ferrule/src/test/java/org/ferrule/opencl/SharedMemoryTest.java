package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLMapFlags.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.FerruleException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

class SharedMemoryTest {
    private static HostBuffer allocate(Cl cl, long size) {
        cl.assumeVersion("2.0");
        assumeTrue(
                clGetDeviceInfoLong(cl.device, CLDeviceInfo.CL_DEVICE_SVM_CAPABILITIES) != 0,
                "the device shares no memory");
        return clSVMAlloc(cl.context, CLMemFlags.CL_MEM_READ_WRITE, size, 0);
    }

    @OnEveryDevice(Backend.OPENCL)
    void hostAndKernelSeeTheSameAddresses(Device device) {
        try (Cl cl = new Cl(device);
                HostBuffer result = HostBuffer.allocate(16)) {
            HostBuffer values = allocate(cl, 16);
            HostBuffer link = allocate(cl, 8);
            clEnqueueSVMMemFill(cl.queue, values, 7);
            clEnqueueSVMMap(cl.queue, true, CL_MAP_WRITE, link);
            link.putLong(0, values.address() + 4);
            clEnqueueSVMUnmap(cl.queue, link);
            clEnqueueSVMMigrateMem(cl.queue, new HostBuffer[] {values, link}, 0);

            CLKernel kernel =
                    cl.kernel("kernel void k(global ulong* link) { ((global int*) *link)[get_global_id(0)] *= 6; }");
            clSetKernelArgSVMPointer(kernel, 0, link);
            clSetKernelExecInfo(kernel, CLKernelExecInfo.CL_KERNEL_EXEC_INFO_SVM_PTRS, new long[] {values.address()});
            cl.run(kernel, 2);
            clEnqueueSVMMemcpy(cl.queue, true, result, values);
            int[] ints = new int[4];
            result.get(0, ints);
            assertArrayEquals(new int[] {7, 42, 42, 7}, ints);
            assertRefused(() -> clEnqueueSVMMemcpy(cl.queue, true, link, values), "dst_ptr has 8 bytes", "16");

            clSVMFree(cl.context, link);
            assertClosed(() -> link.getLong(0), "HostBuffer");
            assertClosed(() -> clSVMFree(cl.context, link), "HostBuffer");
            clEnqueueSVMFree(cl.queue, new HostBuffer[] {values});
            assertClosed(() -> values.getInt(0), "HostBuffer");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aCallbackIsToldWhatToFree(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            HostBuffer[] buffers = {allocate(cl, 16), allocate(cl, 16)};
            CompletableFuture<long[]> freed = new CompletableFuture<>();
            clEnqueueSVMFree(cl.queue, buffers, (queue, pointers) -> freed.complete(pointers), null, null);
            clFinish(cl.queue);
            assertArrayEquals(new long[] {buffers[0].address(), buffers[1].address()}, freed.get(30, TimeUnit.SECONDS));
            Arrays.stream(buffers).forEach(buffer -> clSVMFree(cl.context, buffer));
            assertFails(FerruleException.class, () -> allocate(cl, 0), "clSVMAlloc gave no memory");
        }
    }
}
