package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.cuda.CUstream;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** The object API and the C API on the same memory and queue. */
class AdapterTest {
    @OnEveryDevice(Backend.OPENCL)
    @SuppressWarnings("try")
    void theCApiWorksOnArraysInTheirOrder(Device device) {
        int start = device.info().sliceAlignment() / Integer.BYTES;
        DeviceArray<int[]> array = device.allocate(int[].class, start + 2);
        DeviceArray<int[]> end = array.slice(start, start + 2);
        CommandQueue other = device.newQueue();
        array.fill(1);
        try (CommandQueue.Borrow borrow = other.borrow(end)) {
            clEnqueueFillBuffer(CLCommandQueue.of(other), CLMem.of(end), 9, 4, 4);
        }
        assertArrayEquals(new int[] {1, 1, 9}, array.slice(start - 1, start + 2).download());
        assertEquals(CLMem.of(end), CLMem.of(array.slice(start, start + 2)));
        array.close();
        assertClosed(() -> CLMem.of(end), "DeviceArray");
        assertRefused(() -> CUstream.of(other), "has no cuda handle");
    }

    @OnEveryDevice(Backend.OPENCL)
    void objectsWorkOnBuffersAndQueuesOfTheCApi(Device device) {
        CLContext context = CLContext.of(device);
        CLMem buffer = clCreateBuffer(context, CLMemFlags.CL_MEM_COPY_HOST_PTR, new int[] {1, 2, 3});
        CLCommandQueue own = clCreateCommandQueue(context, CLDevice.of(device), 0);
        try (DeviceArray<int[]> array = buffer.asArray(device, int[].class, 2);
                CommandQueue queue = own.asQueue(device)) {
            Kernels.common(device).kernel("add").launch(queue, Grid.exactly(2), array, 10);
            int[] values = new int[3];
            clEnqueueReadBuffer(own, buffer, true, 0, values);
            assertArrayEquals(new int[] {11, 12, 3}, values);
            assertRefused(() -> buffer.asArray(device, int[].class, 4), "16 bytes", "has 12");
            clReleaseMemObject(buffer);
            clReleaseCommandQueue(own);
            assertArrayEquals(new int[] {11, 12}, array.download());
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void whatIsOfAnotherContextIsRefused(Device device) {
        try (Cl cl = new Cl(device)) {
            assertRefused(() -> cl.buffer(1).asArray(device, int[].class, 1), "another context", "CLContext.of");
            assertRefused(() -> cl.queue.asQueue(device), "another context");
        }
    }
}
