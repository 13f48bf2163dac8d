package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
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

    /** A queue remembers its latest borrows, and repeats one without entering the arrays' histories again. */
    @OnEveryDevice(Backend.OPENCL)
    @SuppressWarnings("try")
    void repeatedBorrowsStayInOrderWithOtherQueues(Device device) {
        Random random = new Random(6);
        Kernel add = Kernels.common(device).kernel("add");
        List<CommandQueue> queues = List.of(device.newQueue(), device.newQueue());
        int length = 1 << 16;
        List<DeviceArray<int[]>> arrays =
                List.of(device.allocate(int[].class, length), device.allocate(int[].class, length));
        List<CLMem> buffers = arrays.stream().map(CLMem::of).toList();
        int[] expected = new int[2];
        for (int step = 0; step < 1500; step++) {
            CommandQueue queue = queues.get(random.nextInt(6) / 5);
            int to = random.nextInt(2);
            switch (random.nextInt(8)) {
                case 0 -> assertEquals(expected[to], arrays.get(to).download()[length - 1], "step " + step);
                case 1, 2 -> {
                    add.launch(queue, Grid.exactly(length), arrays.get(to), step);
                    expected[to] += step;
                }
                default -> {
                    try (CommandQueue.Borrow borrow = queue.borrow(arrays.get(0), arrays.get(1))) {
                        clEnqueueCopyBuffer(
                                CLCommandQueue.of(queue), buffers.get(1 - to), buffers.get(to), 0, 0, 4L * length);
                    }
                    expected[to] = expected[1 - to];
                }
            }
        }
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
