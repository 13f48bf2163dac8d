package org.ferrule.dropin.jcuda;

import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_HOST;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.runtime.JCuda;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class JCudaPointerTest {
    @OnEveryDevice(CUDA)
    void arraysAndParametersAreReadWhenTheCallIsMade(Device device) {
        try (Setup cuda = new Setup(device)) {
            int[] step = {1};
            CUdeviceptr values = new CUdeviceptr();
            Pointer arguments = Pointer.to(Pointer.to(values), Pointer.to(step));
            cuMemAlloc(values, Sizeof.INT);
            cuMemsetD32(values, 0, 1);
            CUfunction add = cuda.adder();
            cuda.launch(add, 1, null, arguments);
            step[0] = 20;
            cuda.launch(add, 1, null, arguments);
            assertArrayEquals(new int[] {21}, cuda.read(values, 1));
        }
    }

    @OnEveryDevice(CUDA)
    void onlyToBufferHeedsAPosition(Device device) {
        try (Setup cuda = new Setup(device)) {
            IntBuffer heap =
                    IntBuffer.wrap(new int[] {1, 2, 3}).position(1).slice().position(1);
            IntBuffer direct =
                    Setup.direct(1, 2, 3).asIntBuffer().position(1).slice().position(1);
            assertArrayEquals(new int[] {1}, cuda.through(Pointer.to(heap), 1));
            assertArrayEquals(new int[] {2}, cuda.through(Pointer.to(direct), 1));
            for (IntBuffer buffer : List.of(heap, direct)) {
                assertArrayEquals(new int[] {3}, cuda.through(Pointer.toBuffer(buffer), 1));
                assertEquals(1, buffer.position());
            }
        }
    }

    @OnEveryDevice(CUDA)
    void nestedPointersApplyOffsetsThatAddUp(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr values = cuda.upload(0, 0, 0);
            CUdeviceptr last = values.withByteOffset(4).withByteOffset(4);
            Pointer step = Pointer.to(new int[] {1, 2}).withByteOffset(4);
            cuda.launch(cuda.adder(), 1, null, Pointer.to(Pointer.to(last), step));
            assertArrayEquals(new int[] {0, 0, 2}, cuda.read(values, 3));
            assertEquals(8, new jcuda.OwnPointer(last).address() - new jcuda.OwnPointer(values).address());
        }
    }

    @OnEveryDevice(CUDA)
    void writeBackTouchesOnlySlotsThatChanged(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr inner = cuda.upload(1, 2).withByteOffset(4);
            CUdeviceptr other = cuda.upload(3);
            CUdeviceptr table = cuda.upload(Pointer.to(inner, other), 2L * Sizeof.POINTER);
            CUdeviceptr[] slots = {inner, new CUdeviceptr()};
            String before = inner.toString();
            cuMemcpyDtoH(Pointer.to(slots), table, 2L * Sizeof.POINTER);
            assertEquals(before, slots[0].toString());
            assertEquals(other, slots[1]);
        }
    }

    @Test
    void pointersAreEqualByClassAndBaseAddress() {
        CUdeviceptr start = new CUdeviceptr();
        assertNotSame(start, start.withByteOffset(0));
        assertEquals(start, start.withByteOffset(4));
        assertEquals(Pointer.to(new int[1]), Pointer.to(new float[2]));
        assertNotEquals(new Pointer(), start);
        assertFalse(Pointer.class.getPackage().isSealed());
    }

    @Test
    void viewsAreInNativeOrder() {
        assertEquals(
                7,
                Pointer.to(Setup.direct(5, 7).order(ByteOrder.BIG_ENDIAN))
                        .getByteBuffer(4, 4)
                        .getInt());
    }

    @OnEveryDevice(CUDA)
    void hostMemoryHasABuffer(Device device) {
        try (Setup cuda = new Setup(device)) {
            Pointer pinned = new Pointer();
            Pointer allocated = new Pointer();
            CUdeviceptr attached = new CUdeviceptr();
            CUdeviceptr global = new CUdeviceptr();
            cuMemAllocHost(pinned, 8);
            JCuda.cudaHostAlloc(allocated, 8, JCuda.cudaHostAllocDefault);
            cuMemAllocManaged(attached, 8, CU_MEM_ATTACH_HOST);
            cuMemAllocManaged(global, 8, CU_MEM_ATTACH_GLOBAL);
            for (Pointer memory : List.of(pinned, allocated, attached)) {
                memory.getByteBuffer().putInt(4, 9);
                assertArrayEquals(new int[] {9}, cuda.through(memory.withByteOffset(4), 1));
            }
            assertNull(global.getByteBuffer());
        }
    }

    @OnEveryDevice(CUDA)
    void aCopyCannotOverwriteAPointerToPointers(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr ones = cuda.upload(1, 1);
            Pointer nested = Pointer.to(new CUdeviceptr());
            assertRefused(() -> cuMemcpyDtoH(Pointer.to(nested), ones, 8), "cannot be overwritten");
        }
    }
}
