package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUmemPool_attribute.*;
import static org.ferrule.cuda.CUpointer_attribute.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

/** Allocation: plain, pinned, managed, from pools, and of virtual memory. */
class MemoryTest {
    private static CUmemLocation on(Cu cu) {
        return CUmemLocation.create()
                .type(CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE)
                .id(cu.device.address());
    }

    @OnEveryDevice(Backend.CUDA)
    void anAllocationKnowsItsRange(Device device) {
        try (Cu cu = new Cu(device)) {
            CUdeviceptr memory = cu.upload(new int[100]);
            long[] size = {0};
            assertEquals(memory, cuMemGetAddressRange(size, memory.plus(40)));
            assertEquals(400, size[0]);
            assertEquals(400, cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, memory));
            cuPointerSetAttribute(1, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
            assertArrayEquals(
                    new long[] {CUmemorytype.CU_MEMORYTYPE_DEVICE, cu.context.address(), 1},
                    cuPointerGetAttributes(
                            new int[] {
                                CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                CU_POINTER_ATTRIBUTE_CONTEXT,
                                CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
                            },
                            memory));
            long[] free = {0};
            cuMemGetInfo(free, size);
            assertTrue(free[0] > 0 && free[0] < size[0]);
            assertFails(
                    DriverException.class, () -> cuMemAlloc(2 * size[0]), "cuMemAlloc: CUDA_ERROR_OUT_OF_MEMORY (2)");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void pinnedMemoryIsClosedByItsFree(Device device) {
        try (Cu cu = new Cu(device)) {
            HostBuffer host = cuMemHostAlloc(64, CU_MEMHOSTALLOC_PORTABLE);
            assertEquals(CU_MEMHOSTALLOC_PORTABLE, cuMemHostGetFlags(host) & CU_MEMHOSTALLOC_PORTABLE);
            cuMemcpyDtoH(host.slice(60, 64), cu.upload(7));
            assertEquals(7, host.getInt(60));
            cuMemFreeHost(host);
            assertClosed(() -> host.getInt(0), "HostBuffer");
            assertClosed(() -> cuMemFreeHost(host), "HostBuffer");
            assertRefused(() -> cuMemFreeHost(device.allocatePinned(64)), "not the buffer that the driver handed out");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void managedMemoryIsReachedFromBothSides(Device device) {
        Cu.assumeVersion(12020);
        try (Cu cu = new Cu(device)) {
            CUdeviceptr managed =
                    cu.own(cuMemAllocManaged(4096, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL), CU::cuMemFree);
            HostBuffer host = HostBuffer.at(managed.address(), 4096);
            host.putInt(0, 40);
            cuMemAdvise(managed, 4096, CUmem_advise.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, on(cu));
            cuMemPrefetchAsync(managed, 4096, on(cu), 0, cu.stream);
            cu.launch(cu.add(), 1, managed, 2);
            cuStreamSynchronize(cu.stream);
            assertEquals(42, host.getInt(0));

            int preferred = CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION;
            int[] where = {-9};
            cuMemRangeGetAttribute(where, preferred, managed, 4096);
            assertEquals(cu.device.address(), where[0]);
            cuMemAdvise(managed, 4096, CUmem_advise.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
            HostBuffer[] answers = {cu.pinned(0)};
            cuMemRangeGetAttributes(answers, new int[] {preferred}, managed, 4096);
            assertEquals(CU_DEVICE_CPU.address(), answers[0].getInt(0));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aPoolKeepsWhatIsFreedUntilItIsTrimmed(Device device) {
        try (Cu cu = new Cu(device)) {
            CUmemPoolProps properties = CUmemPoolProps.create()
                    .allocType(CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED)
                    .location(on(cu));
            CUmemoryPool pool = cu.own(cuMemPoolCreate(properties), CU::cuMemPoolDestroy);
            cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 1L << 40);
            assertEquals(1L << 40, cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD));
            int both = CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
            cuMemPoolSetAccess(pool, CUmemAccessDesc.create(1).location(on(cu)).flags(both));
            assertEquals(both, cuMemPoolGetAccess(pool, on(cu)));

            CUdeviceptr memory = cuMemAllocFromPoolAsync(1 << 20, pool, cu.stream);
            cuMemsetD32Async(memory, 6, 1, cu.stream);
            assertArrayEquals(new int[] {6}, cu.download(memory, 1));
            assertEquals(1 << 20, cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT));
            cuMemFreeAsync(memory, cu.stream);
            cuStreamSynchronize(cu.stream);
            assertTrue(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) >= 1 << 20);
            cuMemPoolTrimTo(pool, 0);
            assertEquals(0, cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT));

            cuDeviceSetMemPool(cu.device, pool);
            assertEquals(pool, cuDeviceGetMemPool(cu.device));
            memory = cuMemAllocAsync(16, cu.stream);
            assertEquals(pool.address(), cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory));
            cuMemFreeAsync(memory, cu.stream);
            cuDeviceSetMemPool(cu.device, cuDeviceGetDefaultMemPool(cu.device));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void onePageCanBeMappedTwice(Device device) {
        try (Cu cu = new Cu(device)) {
            CUmemAllocationProp properties = CUmemAllocationProp.create()
                    .type(CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED)
                    .location(on(cu));
            long page = cuMemGetAllocationGranularity(
                    properties, CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM);
            CUmemGenericAllocationHandle memory = cu.own(cuMemCreate(page, properties, 0), CU::cuMemRelease);
            CUdeviceptr range = cu.own(cuMemAddressReserve(2 * page, 0, null, 0), it -> cuMemAddressFree(it, 2 * page));
            for (CUdeviceptr half : List.of(range, range.plus(page))) {
                cuMemMap(half, page, 0, memory, 0);
                cu.own(half, it -> cuMemUnmap(it, page));
            }
            int both = CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
            cuMemSetAccess(
                    range, 2 * page, CUmemAccessDesc.create(1).location(on(cu)).flags(both));
            cuMemcpyHtoD(range, new int[] {42});
            assertArrayEquals(new int[] {42}, cu.download(range.plus(page), 1));
            assertEquals(both, cuMemGetAccess(on(cu), range));
            assertEquals(memory, cu.own(cuMemRetainAllocationHandle(range.address()), CU::cuMemRelease));
            assertEquals(
                    properties.type(),
                    cuMemGetAllocationPropertiesFromHandle(memory).type());
        }
    }
}
