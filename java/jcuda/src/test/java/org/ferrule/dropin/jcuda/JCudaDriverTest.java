package org.ferrule.dropin.jcuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT32;
import static jcuda.driver.CUjitInputType.CU_JIT_INPUT_PTX;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_LOG_VERBOSE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_PITCH2D;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.JCudaDriver.CU_TRSF_READ_AS_INTEGER;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemcpyNode;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuLinkAddData;
import static jcuda.driver.JCudaDriver.cuLinkComplete;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuLinkDestroy;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceDesc;
import static jcuda.nvrtc.JNvrtc.nvrtcAddNameExpression;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.CUtexObject;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;
import jcuda.nvrtc.nvrtcProgram;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

/** Programs as the users of JCuda's driver API write them. */
class JCudaDriverTest {
    @OnEveryDevice(CUDA)
    void aPtxFile(Device device, @TempDir Path folder) throws IOException {
        try (Setup cuda = new Setup(device)) {
            Path file = Files.writeString(folder.resolve("add.ptx"), Setup.ptx(Setup.ADD));
            CUmodule module = new CUmodule();
            cuModuleLoad(module, file.toString());
            int count = 3 << 20;
            CUdeviceptr values = cuda.upload(IntStream.range(0, count).toArray());
            cuda.add(cuda.function(module, "add"), values, 5, count, null);
            int[] result = new int[count];
            cuMemcpyDtoH(Pointer.to(result), values, 4L * count);
            assertArrayEquals(IntStream.range(5, count + 5).toArray(), result);
            assertFails(CudaException.class, () -> cuda.read(values, 2 * count), "CUDA_ERROR_INVALID_VALUE");
        }
    }

    @OnEveryDevice(CUDA)
    void loweredNames(Device device) {
        try (Setup cuda = new Setup(device)) {
            nvrtcProgram program = new nvrtcProgram();
            String source = "template <int N> __global__ void times(int* values, int step) { *values += N * step; }";
            nvrtcCreateProgram(program, source, "times.cu", 0, null, null);
            nvrtcAddNameExpression(program, "times<3>");
            nvrtcCompileProgram(program, 1, new String[] {"--use_fast_math"});
            String[] ptx = new String[1];
            String[] name = new String[1];
            nvrtcGetPTX(program, ptx);
            nvrtcGetLoweredName(program, "times<3>", name);
            nvrtcDestroyProgram(program);

            CUmodule module = new CUmodule();
            cuModuleLoadData(module, ptx[0].getBytes(UTF_8));
            CUdeviceptr values = cuda.upload(1);
            cuda.add(cuda.function(module, name[0]), values, 2, 1, null);
            assertArrayEquals(new int[] {7}, cuda.read(values, 1));
        }
    }

    @OnEveryDevice(CUDA)
    void linkingWithOptions(Device device) {
        try (Setup cuda = new Setup(device)) {
            JITOptions options = new JITOptions();
            options.putBytes(CU_JIT_INFO_LOG_BUFFER, new byte[4096]);
            options.putInt(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4096);
            options.putInt(CU_JIT_LOG_VERBOSE, 1);
            CUlinkState state = new CUlinkState();
            cuLinkCreate(options, state);
            byte[] ptx = (Setup.ptx(Setup.ADD) + "\0").getBytes(UTF_8);
            cuLinkAddData(state, CU_JIT_INPUT_PTX, Pointer.to(ptx), ptx.length, "add.ptx", new JITOptions());
            Pointer image = new Pointer();
            cuLinkComplete(state, image, new long[1]);
            CUmodule module = new CUmodule();
            cuModuleLoadDataEx(module, image, 0, new int[0], Pointer.to(new int[0]));
            cuLinkDestroy(state);

            CUdeviceptr values = cuda.upload(1);
            cuda.add(cuda.function(module, "add"), values, 2, 1, null);
            assertArrayEquals(new int[] {3}, cuda.read(values, 1));
            assertContains(options.getString(CU_JIT_INFO_LOG_BUFFER), "add");
        }
    }

    @OnEveryDevice(CUDA)
    void streamsTakeHeapArraysAndCallBack(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUfunction add = cuda.adder();
            for (int count : new int[] {4, 1 << 20}) {
                CUstream stream = cuda.stream();
                CUdeviceptr values = cuda.upload(new int[count]);
                int[] array = IntStream.range(0, count).toArray();
                CompletableFuture<List<Object>> called = new CompletableFuture<>();
                cuda.add(add, values, 99, count, stream);
                cuMemcpyHtoDAsync(values, Pointer.to(array), 4L * count, stream);
                cuda.add(add, values, 1, count, stream);
                cuMemcpyDtoHAsync(Pointer.to(array), values, 4L * count, stream);
                cuStreamAddCallback(stream, (it, status, data) -> called.complete(List.of(it, status, data)), array, 0);
                assertEquals(List.of(stream, CUDA_SUCCESS, array), called.join());
                assertArrayEquals(IntStream.rangeClosed(1, count).toArray(), array);
            }
        }
    }

    @OnEveryDevice(CUDA)
    void aBlockingCopyWaitsForEveryBlockingStream(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUmodule module = cuda.module("""
                    extern "C" __global__ void late(int* values, int step) {
                        for (long long start = clock64(); clock64() - start < 200000000;) {}
                        *values += step;
                    }""");
            int[] array = new int[1 << 20];
            CUdeviceptr values = cuda.upload(array);
            CUstream blocking = new CUstream();
            cuStreamCreate(blocking, 0);
            cuda.add(cuda.function(module, "late"), values, 7, 1, blocking);
            cuMemcpyDtoH(Pointer.to(array), values, 4L * array.length);
            assertEquals(7, array[0]);
        }
    }

    @OnEveryDevice(CUDA)
    void aGraphOfNodes(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr values = cuda.upload(1, 2);
            CUDA_KERNEL_NODE_PARAMS kernel = new CUDA_KERNEL_NODE_PARAMS();
            kernel.func = cuda.adder();
            kernel.gridDimX = 2;
            kernel.gridDimY = kernel.gridDimZ = kernel.blockDimX = kernel.blockDimY = kernel.blockDimZ = 1;
            kernel.kernelParams = Pointer.to(Pointer.to(values), Pointer.to(new int[] {10}));
            int[] result = new int[2];
            CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
            copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = values;
            copy.dstMemoryType = CU_MEMORYTYPE_HOST;
            copy.dstHost = Pointer.to(result);
            copy.WidthInBytes = copy.srcPitch = copy.dstPitch = 8;
            copy.Height = copy.Depth = 1;
            AtomicInteger calls = new AtomicInteger();
            CUDA_HOST_NODE_PARAMS host = new CUDA_HOST_NODE_PARAMS();
            host.fn = data -> ((AtomicInteger) data).incrementAndGet();
            host.userData = calls;

            CUgraph graph = new CUgraph();
            cuGraphCreate(graph, 0);
            CUgraphNode[] first = {new CUgraphNode()};
            cuGraphAddKernelNode(first[0], graph, null, 0, kernel);
            cuGraphAddMemcpyNode(new CUgraphNode(), graph, first, 1, copy, cuda.context);
            cuGraphAddHostNode(new CUgraphNode(), graph, first, 1, host);
            replayTwice(graph, cuda.stream(), () -> {});
            assertArrayEquals(new int[] {21, 22}, result);
            assertEquals(2, calls.get());
        }
    }

    @OnEveryDevice(CUDA)
    void aCapturedGraphReadsItsArraysAtEachLaunch(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr values = cuda.upload(0);
            CUfunction add = cuda.adder();
            CUstream stream = cuda.stream();
            int[] input = {1};
            int[] result = {0};
            cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
            cuMemcpyHtoDAsync(values, Pointer.to(input), 4, stream);
            cuda.add(add, values, 100, 1, stream);
            cuMemcpyDtoHAsync(Pointer.to(result), values, 4, stream);
            CUgraph graph = new CUgraph();
            cuStreamEndCapture(stream, graph);
            replayTwice(graph, stream, () -> input[0] = result[0]);
            assertArrayEquals(new int[] {201}, result);
        }
    }

    @OnEveryDevice(CUDA)
    void constantMemory(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUmodule module = cuda.module("""
                    __constant__ int table[2];
                    extern "C" __global__ void look(int* values, int index) { *values = table[index]; }""");
            CUdeviceptr table = new CUdeviceptr();
            long[] size = {0};
            cuModuleGetGlobal(table, size, module, "table");
            cuMemcpyHtoD(table, Pointer.to(new int[] {5, 6}), size[0]);
            CUdeviceptr values = cuda.upload(0);
            cuda.add(cuda.function(module, "look"), values, 1, 1, null);
            assertArrayEquals(new int[] {6}, cuda.read(values, 1));
        }
    }

    @OnEveryDevice(CUDA)
    void aPitchedCopyFeedsATexture(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr rows = new CUdeviceptr();
            long[] pitch = {0};
            cuMemAllocPitch(rows, pitch, 8, 2, Sizeof.INT);
            CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
            copy.srcMemoryType = CU_MEMORYTYPE_HOST;
            copy.srcHost = Pointer.to(new int[] {1, 2, 3, 4});
            copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.dstDevice = rows;
            copy.dstPitch = pitch[0];
            copy.WidthInBytes = copy.srcPitch = 8;
            copy.Height = 2;
            cuMemcpy2D(copy);
            copy.srcY = 1;
            assertRefused(() -> cuMemcpy2D(copy), "needs 24");

            CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
            resource.resType = CU_RESOURCE_TYPE_PITCH2D;
            resource.pitch2D_devPtr = rows;
            resource.pitch2D_format = CU_AD_FORMAT_SIGNED_INT32;
            resource.pitch2D_numChannels = 1;
            resource.pitch2D_width = resource.pitch2D_height = 2;
            resource.pitch2D_pitchInBytes = pitch[0];
            CUDA_TEXTURE_DESC sampling = new CUDA_TEXTURE_DESC();
            sampling.flags = CU_TRSF_READ_AS_INTEGER;
            CUtexObject texture = new CUtexObject();
            cuTexObjectCreate(texture, resource, sampling, null);
            CUmodule module = cuda.module("""
                    extern "C" __global__ void transpose(int* to, cudaTextureObject_t from) {
                        to[blockIdx.x] = tex2D<int>(from, blockIdx.x / 2, blockIdx.x % 2);
                    }""");
            CUdeviceptr to = cuda.upload(new int[4]);
            cuda.launch(cuda.function(module, "transpose"), 4, null, Pointer.to(Pointer.to(to), Pointer.to(texture)));
            assertArrayEquals(new int[] {1, 3, 2, 4}, cuda.read(to, 4));

            CUDA_RESOURCE_DESC told = new CUDA_RESOURCE_DESC();
            cuTexObjectGetResourceDesc(told, texture);
            assertEquals(pitch[0], told.pitch2D_pitchInBytes);
        }
    }

    @OnEveryDevice(CUDA)
    void aGraphIsInstantiatedAsInJCuda11(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr values = cuda.upload(1);
            CUfunction add = cuda.adder();
            CUstream stream = cuda.stream();
            CUgraph graph = new CUgraph();
            JCudaDriver.cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED);
            cuda.add(add, values, 5, 1, stream);
            JCudaDriver.cuStreamEndCapture(stream, graph);
            CUgraphExec executable = new CUgraphExec();
            byte[] log = {7};
            cuGraphInstantiate(executable, graph, new CUgraphNode(), log, log.length);
            cuGraphLaunch(executable, stream);
            assertArrayEquals(new int[] {6}, cuda.read(values, 1));
            assertEquals(0, log[0]);
        }
    }

    private static void replayTwice(CUgraph graph, CUstream stream, Runnable between) {
        CUgraphExec executable = new CUgraphExec();
        cuGraphInstantiate(executable, graph, 0);
        cuGraphDestroy(graph);
        System.gc();
        for (int i = 0; i < 2; i++) {
            cuGraphLaunch(executable, stream);
            cuStreamSynchronize(stream);
            between.run();
        }
        cuGraphExecDestroy(executable);
    }
}
