package org.ferrule;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.ref.WeakReference;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLMem;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** Arrays whose driver handles other code has, and arrays that are made of such handles. */
class RawHandleTest {
    /** A raw handle of either back end. It does not refer to the array that it came from. */
    private record Raw(IntFunction<DeviceArray<int[]>> adopt, Supplier<int[]> read) {
        static Raw of(DeviceArray<int[]> array) {
            Device device = array.device();
            int count = (int) array.length();
            if (device.info().backend() == Backend.CUDA) {
                CUdeviceptr address = CUdeviceptr.of(array);
                return new Raw(
                        length -> address.asArray(device, int[].class, length), () -> read(device, address, count));
            }
            CLMem memory = CLMem.of(array);
            return new Raw(length -> memory.asArray(device, int[].class, length), () -> read(device, memory, count));
        }

        private static int[] read(Device device, CUdeviceptr address, int count) {
            int[] values = new int[count];
            CU.cuCtxPushCurrent(CUcontext.of(device));
            CU.cuMemcpyDtoH(values, address);
            CU.cuCtxPopCurrent();
            return values;
        }

        private static int[] read(Device device, CLMem memory, int count) {
            int[] values = new int[count];
            CLCommandQueue own = CL.clCreateCommandQueue(CLContext.of(device), CLDevice.of(device), 0);
            CL.clEnqueueReadBuffer(own, memory, true, 0, values);
            CL.clReleaseCommandQueue(own);
            return values;
        }
    }

    @OnEveryDevice
    void anAliasStandsInTheOrderOfItsOriginal(Device device) {
        Program kernels = Kernels.common(device);
        int start = Math.max(1, device.info().sliceAlignment() / Integer.BYTES);
        DeviceArray<int[]> whole = device.allocate(int[].class, start + 1L);
        DeviceArray<int[]> end = whole.slice(start, start + 1L);
        DeviceArray<int[]> alias = Raw.of(end).adopt.apply(1);
        assertEquals(0, alias.download()[0]);
        Kernels.slowCopy(kernels, device.queue(), device.upload(new int[] {1}), end);
        assertEquals(1, alias.download()[0]);
        Kernels.slowCopy(kernels, device.newQueue(), device.upload(new int[] {2}), alias);
        assertEquals(2, whole.download()[start]);
        assertRefused(() -> alias.copyTo(end), "overlap");
    }

    @OnEveryDevice
    void anAliasKeepsItsContentsWhenTheOriginalIsClosed(Device device) {
        DeviceArray<int[]> original = device.upload(new int[] {1, 2, 3});
        DeviceArray<int[]> alias = Raw.of(original).adopt.apply(3);
        original.close();
        device.upload(new int[] {7, 8, 9});
        assertArrayEquals(new int[] {1, 2, 3}, alias.download());
    }

    @OnEveryDevice
    void aHandleKeepsItsContentsWhenItsArrayIsCollected(Device device) {
        WeakReference<?>[] dropped = new WeakReference<?>[1];
        Raw raw = dropArrayOf(device, dropped);
        assertCollected(dropped[0], "the array");
        // When an array that was dropped later has been freed, the cleaner has had its turn.
        device.allocate(int[].class, 1);
        assertBecomes(
                () -> {
                    System.gc();
                    return device.usage().arrays() <= 1;
                },
                "the other array is freed");
        assertEquals(1, device.usage().arrays());
        device.upload(new int[] {7, 8, 9});
        assertArrayEquals(new int[] {1, 2, 3}, raw.read.get());
    }

    @OnEveryDevice
    void aHandleSeesZerosAndUploadsWithoutAWait(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        try (DeviceArray<int[]> earlier = device.allocate(int[].class, 1 << 22)) {
            earlier.fill(9);
        }
        assertArrayEquals(
                new int[1 << 22],
                Raw.of(device.allocate(int[].class, 1 << 22)).read.get());
        DeviceArray<int[]> array = device.allocate(int[].class, 1);
        Kernels.slowCopy(Kernels.common(device), device.queue(), array, array);
        array.upload(new int[] {5});
        Raw raw = Raw.of(array);
        assertArrayEquals(new int[] {5}, raw.read.get());
        for (int round = 0; round < 100; round++) {
            add.launch(Grid.exactly(1), array, 1000);
            array.upload(new int[] {round});
            assertArrayEquals(new int[] {round}, raw.read.get());
        }
    }

    private static Raw dropArrayOf(Device device, WeakReference<?>[] dropped) {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3});
        dropped[0] = new WeakReference<>(array);
        return Raw.of(array);
    }
}
