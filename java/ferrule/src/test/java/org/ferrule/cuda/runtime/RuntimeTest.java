package org.ferrule.cuda.runtime;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.CUdevice_attribute.*;
import static org.ferrule.cuda.runtime.CUDART.*;
import static org.ferrule.cuda.runtime.cudaMemcpyKind.*;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUevent;
import org.ferrule.cuda.CUgraph;
import org.ferrule.cuda.CUgraphExec;
import org.ferrule.cuda.CUgraphNode;
import org.ferrule.cuda.CUkernel;
import org.ferrule.cuda.CUlibrary;
import org.ferrule.cuda.CUstream;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.AfterEach;

/** With FERRULE_CUDART_LIBRARY set to a runtime of CUDA 12, these test how that is adapted. */
class RuntimeTest {
    private static final String STORE = """
            .version 7.0
            .target sm_75
            .address_size 64
            .entry store(.param .u64 to, .param .u32 value) {
                .reg .u64 address;
                .reg .u32 number;
                ld.param.u64 address, [to];
                ld.param.u32 number, [value];
                st.u32 [address], number;
                ret;
            }""";

    private boolean selected;

    /** The runtime leaves its context current, which other tests must not find. */
    @AfterEach
    void leaveTheContext() {
        if (selected) {
            CU.cuCtxSetCurrent(null);
        }
    }

    @OnEveryDevice(CUDA)
    void propertiesAreThoseThatTheDriverTells(Device device) {
        int index = select(device);
        CUdevice gpu = CUdevice.of(device);
        cudaDeviceProp about = cudaGetDeviceProperties(index);
        assertEquals(device.info().name(), about.nameString());
        assertEquals(device.info().memory(), about.totalGlobalMem());
        int[][] pairs = {
            {about.warpSize(), CU_DEVICE_ATTRIBUTE_WARP_SIZE},
            {about.major(), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
            {about.multiProcessorCount(), CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
            {about.maxTexture3D(2), CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH},
            {about.l2CacheSize(), CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
            {about.maxBlocksPerMultiProcessor(), CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
            {about.accessPolicyMaxWindowSize(), CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE},
            {cudaDeviceGetAttribute(cudaDeviceAttr.cudaDevAttrClockRate, index), CU_DEVICE_ATTRIBUTE_CLOCK_RATE}
        };
        for (int[] pair : pairs) {
            assertEquals(CU.cuDeviceGetAttribute(pair[1], gpu), pair[0], "attribute " + pair[1]);
        }
        assertEquals(index, cudaGetDevice());
        assertEquals(
                about.major(), cudaGetDeviceProperties(cudaChooseDevice(about)).major());
        assertEquals(CU.cuDeviceGetCount(), cudaGetDeviceCount());
        assertFails(DriverException.class, () -> cudaSetDevice(999), "cudaErrorInvalidDevice (101)");
        assertFails(DriverException.class, CUDART::cudaGetLastError, "cudaErrorInvalidDevice");
    }

    @OnEveryDevice(CUDA)
    void copiesTakeArraysBuffersAndPointers(Device device) {
        select(device);
        long[] pitch = {0};
        CUdeviceptr flat = cudaMalloc(16);
        CUdeviceptr rows = cudaMallocPitch(pitch, 8, 2);
        HostBuffer pinned = cudaMallocHost(16);
        cudaMemcpy(flat, new int[] {1, 2, 3, 4}, 16, cudaMemcpyHostToDevice);
        cudaMemset(flat.plus(4), 0, 4);
        cudaMemcpy2D(rows, pitch[0], flat, 8, 8, 2, cudaMemcpyDeviceToDevice);
        int[] back = {9, 9, 9, 9, 9};
        cudaMemcpy2D(back, 12, rows, pitch[0], 8, 2, cudaMemcpyDeviceToHost);
        assertArrayEquals(new int[] {1, 0, 9, 3, 4}, back);
        cudaMemcpy(pinned, flat, 16, cudaMemcpyDefault);
        assertEquals(4, pinned.getInt(12));
        assertEquals(flat, cudaPointerGetAttributes(flat).devicePointer());

        assertRefused(() -> cudaMemcpy(new int[3], flat, 16, cudaMemcpyDeviceToHost), "dst has 12 bytes", "16");
        assertRefused(() -> cudaMemcpy(flat, back, 16, cudaMemcpyDeviceToHost), "dst is a CUdeviceptr");
        assertRefused(() -> cudaMemcpy("text", flat, 4, cudaMemcpyDefault), "java.lang.String");
        assertRefused(() -> cudaMemcpyAsync(back, flat, 16, cudaMemcpyDeviceToHost, null), "after the call");
        assertFails(DriverException.class, () -> cudaMalloc(1L << 50), "cudaErrorMemoryAllocation");
        assertFails(DriverException.class, CUDART::cudaGetLastError);
        cudaFreeHost(pinned);
        cudaFree(rows);
        cudaFree(flat);
    }

    @OnEveryDevice(CUDA)
    void aBoxGoesThroughAnArray(Device device) {
        select(device);
        cudaExtent box = cudaExtent.create().width(2).height(2).depth(2);
        cudaArray_t array = cudaMalloc3DArray(
                cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKind.cudaChannelFormatKindSigned), box, 0);
        try (HostBuffer in = HostBuffer.allocate(32);
                HostBuffer out = HostBuffer.allocate(32)) {
            in.putInt(28, 7);
            cudaMemcpy3DParms copy = cudaMemcpy3DParms.create().extent(box).kind(cudaMemcpyDefault);
            cudaMemcpy3D(copy.dstArray(array).srcPtr(it -> it.ptr(in).pitch(8).ysize(2)));
            copy = cudaMemcpy3DParms
                    .create()
                    .extent(box)
                    .kind(cudaMemcpyDefault)
                    .srcArray(array);
            cudaMemcpy3D(copy.dstPtr(it -> it.ptr(out).pitch(8).ysize(2)));
            assertEquals(7, out.getInt(28));
            cudaMemcpy3DParms tooFar = copy.dstPtr(it -> it.ysize(3));
            assertRefused(() -> cudaMemcpy3D(tooFar), "dstPtr has 32 bytes", "40");
        }
        cudaFreeArray(array);
    }

    @OnEveryDevice(CUDA)
    void streamsRunInOrderAndEventsMarkThem(Device device) {
        select(device);
        CUstream stream = cudaStreamCreateWithFlags(cudaStreamNonBlocking);
        CUevent start = cudaEventCreate();
        CUevent end = cudaEventCreate();
        CUdeviceptr memory = cudaMallocAsync(4, stream);
        HostBuffer back = cudaMallocHost(4);
        HostBuffer source = cudaMallocHost(4);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        cudaEventRecord(start, stream);
        cudaLaunchHostFunc(stream, gate::join);
        cudaMemcpyAsync(memory, source, 4, cudaMemcpyHostToDevice, stream);
        cudaMemcpyAsync(back, memory, 4, cudaMemcpyDeviceToHost, stream);
        cudaEventRecord(end, stream);
        boolean doneEarly = cudaEventQuery(end) || cudaStreamQuery(stream);
        source.putInt(0, 5);
        gate.complete(null);
        cudaEventSynchronize(end);
        assertFalse(doneEarly);
        assertEquals(5, back.getInt(0));
        assertTrue(cudaEventElapsedTime(start, end) > 0);
        cudaFreeAsync(memory, stream);
        cudaStreamSynchronize(stream);
        cudaFreeHost(back);
        cudaFreeHost(source);
        cudaEventDestroy(start);
        cudaEventDestroy(end);
        cudaStreamDestroy(stream);
    }

    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void aKernelAndAGraphWorkOnAnArrayOfTheObjectApi(Device device) {
        select(device);
        DeviceArray<int[]> array = device.allocate(int[].class, 2);
        CUdeviceptr address = CUdeviceptr.of(array);
        CUlibrary library = cudaLibraryLoadData(STORE);
        CUkernel store = cudaLibraryGetKernel(library, "store");
        dim3 one = dim3.create().x(1).y(1).z(1);
        CUgraph graph = cudaGraphCreate(0);
        CUgraphNode[] copy = {cudaGraphAddMemcpyNode1D(graph, null, address.plus(4), address, 4, cudaMemcpyDefault)};
        CUgraphNode[] first = {cudaGraphAddEmptyNode(graph, null)};
        cudaGraphAddDependencies(graph, first, copy);
        assertArrayEquals(first, cudaGraphNodeGetDependencies(copy[0]));
        CUgraphExec executable = cudaGraphInstantiate(graph, 0);
        CUstream stream = CUstream.of(device.queue());
        try (CommandQueue.Borrow borrow = device.queue().borrow(array)) {
            cudaLaunchKernel(store, one, one, new Object[] {address, 6}, 0, stream);
            cudaGraphLaunch(executable, stream);
        }
        assertArrayEquals(new int[] {6, 6}, array.download());
        assertRefused(() -> cudaLaunchKernel(store, one, one, new Object[] {address, 6L}, 0, stream), "[8, 4]");
        cudaGraphExecDestroy(executable);
        cudaGraphDestroy(graph);
        cudaLibraryUnload(library);
    }

    private int select(Device device) {
        int index = CUdevice.of(device).address();
        selected = true;
        cudaSetDevice(index);
        return index;
    }
}
