package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUdevice_attribute.*;
import static org.ferrule.cuda.CUlaunchAttributeID.*;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.Grid;
import org.ferrule.error.DriverException;
import org.ferrule.memory.MemoryStack;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** Launches, their attributes, and occupancy. */
class LaunchTest {
    private CUlaunchConfig config(Cu cu, int blocks, int threads) {
        return CUlaunchConfig.create()
                .gridDimX(blocks)
                .gridDimY(1)
                .gridDimZ(1)
                .blockDimX(threads)
                .blockDimY(1)
                .blockDimZ(1)
                .hStream(cu.stream);
    }

    @OnEveryDevice(Backend.CUDA)
    void everyKindOfArgumentArrives(Device device) {
        try (Cu cu = new Cu(device)) {
            CUfunction kernel = cuModuleGetFunction(cu.module("""
                    struct Extent { size_t width, height, depth; };
                    extern "C" __global__ void k(int* out, bool b, signed char c, short s, int i, long long l, float f,
                                                 double d, uchar3 v, Extent e) {
                        out[0] = b; out[1] = c; out[2] = s; out[3] = i; out[4] = l >> 32; out[5] = f; out[6] = d;
                        out[7] = v.z; out[8] = e.depth;
                    }"""), "k");
            CUdeviceptr out = cu.upload(new int[9]);
            Object[] arguments = {
                out,
                true,
                (byte) -1,
                (short) -2,
                -3,
                4L << 32,
                5f,
                6.0,
                new byte[] {0, 0, 7},
                CUextent3D.create().depth(8)
            };
            int[] expected = {1, -1, -2, -3, 4, 5, 6, 7, 8};
            cu.launch(kernel, 1, arguments);
            assertArrayEquals(expected, cu.download(out, 9));

            cuMemsetD32Async(out, 0, 9, cu.stream);
            CUgraph graph = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            cuGraphAddKernelNode(graph, null, GraphTest.oneBlock(kernel, 1).kernelParams(List.of(arguments)));
            cuGraphLaunch(cu.own(cuGraphInstantiateWithFlags(graph, 0), CU::cuGraphExecDestroy), cu.stream);
            assertArrayEquals(expected, cu.download(out, 9));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void argumentsThatDoNotFitTheKernelAreRefused(Device device) {
        Cu.assumeVersion(12040);
        try (Cu cu = new Cu(device)) {
            CUfunction add = cu.add();
            CUdeviceptr values = cu.upload(1);
            cu.launch(add, 1, values, 1);
            assertRefused(() -> cu.launch(add, 1, values), "parameters have [8, 4] bytes", "arguments have [8]");
            assertRefused(() -> cu.launch(add, 1, values, 1L), "[8, 8]");
            assertRefused(() -> cu.launch(add, 1, values, 1, 1), "[8, 4, 4]");
            assertRefused(() -> cu.launch(add, 1, new int[1], 1), "kernelParams[0] is a int[]", "CUdeviceptr");
            assertFails(NullPointerException.class, () -> cu.launch(add, 1, null, 1), "kernelParams[0]");
            assertFails(DriverException.class, () -> cu.launch(new CUfunction(0), 1), "cuLaunchKernel");
            assertArrayEquals(new int[] {2}, cu.download(values, 1));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void attributesMakeClusters(Device device) {
        try (Cu cu = new Cu(device);
                MemoryStack stack = MemoryStack.stackPush()) {
            assumeTrue(cu.attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0, "the device has no clusters");
            CUfunction kernel = cuModuleGetFunction(cu.module("""
                    extern "C" __global__ void k(int* out) {
                        asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
                    }"""), "k");
            CUlaunchAttribute.Buffer attributes = CUlaunchAttribute.calloc(2, stack);
            attributes.get(0).id(CU_LAUNCH_ATTRIBUTE_PRIORITY).value(it -> it.priority(0));
            attributes
                    .get(1)
                    .id(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
                    .value(it -> it.clusterDim_x(4).clusterDim_y(1).clusterDim_z(1));
            CUlaunchConfig config = config(cu, 8, 1).attrs(attributes);
            CUdeviceptr out = cu.upload(new int[8]);
            cuLaunchKernelEx(config, kernel, out);
            assertArrayEquals(new int[] {0, 1, 2, 3, 0, 1, 2, 3}, cu.download(out, 8));
            assertTrue(cuOccupancyMaxActiveClusters(kernel, config) > 1);
            assertTrue(cuOccupancyMaxPotentialClusterSize(kernel, config) >= 4);
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aCooperativeLaunchMustFitTheDevice(Device device) {
        try (Cu cu = new Cu(device)) {
            CUfunction add = cu.add();
            CUdeviceptr values = cu.upload(1, 2);
            cuLaunchCooperativeKernel(add, 2, 1, 1, 1, 1, 1, 0, cu.stream, values, 5);
            assertArrayEquals(new int[] {6, 7}, cu.download(values, 2));
            int most = cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 1024, 0)
                    * cu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
            CUlaunchAttribute.Buffer cooperative = CUlaunchAttribute.create(1)
                    .id(CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
                    .value(it -> it.cooperative(1));
            assertFails(
                    DriverException.class,
                    () -> cuLaunchKernelEx(config(cu, most + 1, 1024).attrs(cooperative), add, values, 0),
                    "TOO_LARGE");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void occupancyFollowsTheLimitsAndAsksItsCallback(Device device) {
        try (Cu cu = new Cu(device)) {
            CUfunction add = cu.add();
            int threads = cu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
            assertEquals(threads / 256, cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 256, 0));
            assertEquals(threads / 256, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(add, 256, 0, 0));
            int shared = CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            cuFuncSetAttribute(add, shared, 32768);
            assertEquals(32768, cuFuncGetAttribute(shared, add));
            assertEquals(32768, cuOccupancyAvailableDynamicSMemPerBlock(add, 1, 256));

            int[] block = {0};
            cuOccupancyMaxPotentialBlockSize(null, block, add, null, 0, 128);
            assertEquals(128, block[0]);
            // Only blocks of up to 64 threads get by with the shared memory that there is.
            cuOccupancyMaxPotentialBlockSizeWithFlags(null, block, add, size -> size > 64 ? 1 << 20 : 0, 0, 0, 0);
            assertEquals(64, block[0]);
            CUoccupancyB2DSize failing = size -> {
                throw new ArithmeticException("on purpose");
            };
            assertFails(
                    ArithmeticException.class,
                    () -> cuOccupancyMaxPotentialBlockSize(null, block, add, failing, 0, 0),
                    "on purpose");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    @SuppressWarnings("try")
    void objectsAndTheCApiShareMemoryAndStreams(Device device) {
        try (Cu cu = new Cu(device)) {
            DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3});
            CommandQueue other = device.newQueue();
            try (CommandQueue.Borrow borrow = other.borrow(array)) {
                cuLaunchKernel(
                        cu.add(), 1, 1, 1, 2, 1, 1, 0, CUstream.of(other), CUdeviceptr.of(array.slice(1, 3)), 10);
            }
            assertArrayEquals(new int[] {1, 12, 13}, array.download());
            DeviceEvent mark = other.mark();
            mark.await();
            assertTrue(cuEventQuery(CUevent.of(mark)));

            CUdeviceptr own = cu.upload(1, 2, 3);
            try (DeviceArray<int[]> view = own.plus(4).asArray(device, int[].class, 2);
                    CommandQueue queue = cu.stream.asQueue(device)) {
                Kernels.common(device).kernel("add").launch(queue, Grid.exactly(2), view, 20);
                assertArrayEquals(new int[] {1, 22, 23}, cu.download(own, 3));
                assertArrayEquals(new int[] {22, 23}, view.download());
            }
            assertArrayEquals(
                    new int[] {2},
                    CUdeviceptr.of(device.upload(new int[] {2}))
                            .asArray(device, int[].class, 1)
                            .download());
            assertRefused(() -> own.plus(4).asArray(device, int[].class, 3), "12 bytes", "only 8");
            assertRefused(() -> new CUdeviceptr(64).asArray(device, int[].class, 1), "no allocation");
            assertRefused(() -> CU_STREAM_PER_THREAD.asQueue(device), "default stream");
            // The stream stays this test's until the device is closed.
            device.close();
        }
    }
}
