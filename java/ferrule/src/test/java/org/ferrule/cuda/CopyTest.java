package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUmemorytype.*;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.internal.call.Hold;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

/** Copies and fills in one, two and three dimensions. */
class CopyTest {
    @OnEveryDevice(Backend.CUDA)
    void linearCopiesAndFillsReachTheirRanges(Device device) {
        try (Cu cu = new Cu(device)) {
            CUdeviceptr source = cu.upload(1, 2, 3);
            CUdeviceptr target = cu.upload(new int[7]);
            cuMemsetD8(target, (byte) 1, 4);
            cuMemsetD16(target.plus(4), (short) 2, 2);
            cuMemsetD32(target.plus(8), 3, 1);
            cuMemcpyDtoD(target.plus(12), source, 4);
            cuMemcpy(target.plus(16), source.plus(4), 4);
            cuMemcpyPeer(target.plus(20), cu.context, source.plus(8), cu.context, 4);
            cuMemcpyHtoD(target.plus(24), new float[] {1f});
            int[] expected = {0x01010101, 0x00020002, 3, 1, 2, 3, 0x3f800000};
            assertArrayEquals(expected, cu.download(target, 7));

            CUdeviceptr later = cu.upload(new int[7]);
            cuMemsetD8Async(later, (byte) 1, 4, cu.stream);
            cuMemsetD16Async(later.plus(4), (short) 2, 2, cu.stream);
            cuMemsetD32Async(later.plus(8), 3, 1, cu.stream);
            cuMemcpyDtoDAsync(later.plus(12), source, 4, cu.stream);
            cuMemcpyAsync(later.plus(16), source.plus(4), 4, cu.stream);
            cuMemcpyPeerAsync(later.plus(20), cu.context, source.plus(8), cu.context, 4, cu.stream);
            cuMemcpyHtoDAsync(later.plus(24), cu.pinned(0x3f800000), cu.stream);
            HostBuffer result = cu.pinned(new int[7]);
            cuMemcpyDtoHAsync(result, later, cu.stream);
            cuStreamSynchronize(cu.stream);
            assertArrayEquals(expected, Cu.ints(result));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aBatchCopiesEachOfItsRanges(Device device) {
        Cu.assumeVersion(13000);
        try (Cu cu = new Cu(device)) {
            CUdeviceptr source = cu.upload(1, 2, 3);
            CUdeviceptr target = cu.upload(0, 0, 0);
            CUmemcpyAttributes.Buffer inOrder = CUmemcpyAttributes.create(1)
                    .srcAccessOrder(CUmemcpySrcAccessOrder.CU_MEMCPY_SRC_ACCESS_ORDER_STREAM);
            CUdeviceptr[] to = {target, target.plus(8)};
            CUdeviceptr[] from = {source.plus(4), source};
            cuMemcpyBatchAsync(to, from, new long[] {8, 4}, inOrder, new long[] {0}, cu.stream);
            assertArrayEquals(new int[] {2, 3, 1}, cu.download(target, 3));
            assertRefused(
                    () -> cuMemcpyBatchAsync(to, from, new long[1], inOrder, new long[1], cu.stream), "sizes has 1");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void pitchedMemoryTakesRectangles(Device device) {
        try (Cu cu = new Cu(device)) {
            long[] pitch = {0};
            CUdeviceptr grid = cu.own(cuMemAllocPitch(pitch, 12, 3, 4), CU::cuMemFree);
            cuMemsetD2D32(grid, pitch[0], 9, 3, 3);
            cuMemsetD2D8(grid, pitch[0], (byte) 0, 4, 1);
            cuMemsetD2D16(grid.plus(4), pitch[0], (short) 1, 2, 1);
            cuMemcpy2D(CUDA_MEMCPY2D
                    .create()
                    .srcMemoryType(CU_MEMORYTYPE_HOST)
                    .srcHost(cu.pinned(1, 2, 3, 4))
                    .srcPitch(8)
                    .dstMemoryType(CU_MEMORYTYPE_DEVICE)
                    .dstDevice(grid)
                    .dstPitch(pitch[0])
                    .dstXInBytes(4)
                    .dstY(1)
                    .WidthInBytes(8)
                    .Height(2));
            HostBuffer all = cu.pinned(new int[9]);
            CUDA_MEMCPY2D back = CUDA_MEMCPY2D
                    .create()
                    .srcMemoryType(CU_MEMORYTYPE_DEVICE)
                    .srcDevice(grid)
                    .srcPitch(pitch[0])
                    .dstMemoryType(CU_MEMORYTYPE_HOST)
                    .dstHost(all)
                    .dstPitch(12)
                    .WidthInBytes(12)
                    .Height(3);
            cuMemcpy2DUnaligned(back);
            assertArrayEquals(new int[] {0, 0x10001, 9, 9, 1, 2, 9, 3, 4}, Cu.ints(all));

            cuMemsetD2D32Async(grid, pitch[0], 5, 1, 3, cu.stream);
            cuMemsetD2D16Async(grid.plus(4), pitch[0], (short) 0, 2, 2, cu.stream);
            cuMemsetD2D8Async(grid.plus(8), pitch[0], (byte) -1, 4, 1, cu.stream);
            cuMemcpy2DAsync(back, cu.stream);
            cuStreamSynchronize(cu.stream);
            assertArrayEquals(new int[] {5, 0, -1, 5, 0, 2, 5, 3, 4}, Cu.ints(all));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aBoxGoesIntoAnArrayAndPartOfItComesBack(Device device) {
        try (Cu cu = new Cu(device)) {
            CUDA_ARRAY3D_DESCRIPTOR shape = CUDA_ARRAY3D_DESCRIPTOR
                    .create()
                    .Width(2)
                    .Height(2)
                    .Depth(3)
                    .Format(CUarray_format.CU_AD_FORMAT_SIGNED_INT32)
                    .NumChannels(1);
            CUarray array = cu.own(cuArray3DCreate(shape), CU::cuArrayDestroy);
            assertEquals(3, cuArray3DGetDescriptor(array).Depth());
            cuMemcpy3D(CUDA_MEMCPY3D
                    .create()
                    .srcMemoryType(CU_MEMORYTYPE_HOST)
                    .srcHost(cu.pinned(IntStream.range(0, 12).toArray()))
                    .srcPitch(8)
                    .srcHeight(2)
                    .dstMemoryType(CU_MEMORYTYPE_ARRAY)
                    .dstArray(array)
                    .WidthInBytes(8)
                    .Height(2)
                    .Depth(3));
            HostBuffer column = cu.pinned(new int[4]);
            cuMemcpy3DAsync(
                    CUDA_MEMCPY3D
                            .create()
                            .srcMemoryType(CU_MEMORYTYPE_ARRAY)
                            .srcArray(array)
                            .srcXInBytes(4)
                            .srcZ(1)
                            .dstMemoryType(CU_MEMORYTYPE_HOST)
                            .dstHost(column)
                            .dstPitch(4)
                            .dstHeight(2)
                            .WidthInBytes(4)
                            .Height(2)
                            .Depth(2),
                    cu.stream);
            cuStreamSynchronize(cu.stream);
            assertArrayEquals(new int[] {5, 7, 9, 11}, Cu.ints(column));
        }
    }

    /** A closed buffer of this size loses its contents at once, unless something holds it. */
    @OnEveryDevice(Backend.CUDA)
    void theSourceOfAPendingCopyOutlivesItsClose(Device device) {
        try (Cu cu = new Cu(device)) {
            HostBuffer host = device.allocatePinned(1 << 20);
            host.putInt(0, 42);
            CUdeviceptr target = cu.upload(new int[1 << 18]);
            int holds = Hold.count();
            CompletableFuture<Void> gate = new CompletableFuture<>();
            cuLaunchHostFunc(cu.stream, gate::join);
            try {
                cuMemcpyHtoDAsync(target, host, cu.stream);
                host.close();
                System.gc();
            } finally {
                gate.complete(null);
            }
            assertArrayEquals(new int[] {42}, cu.download(target, 1));
            assertBecomes(() -> Hold.count() <= holds, "the hold ends");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void registeredMemoryIsHeldUntilItIsUnregistered(Device device) {
        try (Cu cu = new Cu(device)) {
            HostBuffer host = HostBuffer.allocate(1 << 20);
            ByteBuffer window = host.asByteBuffer().putInt(0, 41);
            cuMemHostRegister(host, CU_MEMHOSTREGISTER_DEVICEMAP);
            CUdeviceptr mapped = cuMemHostGetDevicePointer(host, 0);
            host.close();
            cu.launch(cu.add(), 1, mapped, 1);
            cuStreamSynchronize(cu.stream);
            assertEquals(42, window.getInt(0));
            cuMemHostUnregister(host);
            assertEquals(0, window.getInt(0));
        }
    }
}
