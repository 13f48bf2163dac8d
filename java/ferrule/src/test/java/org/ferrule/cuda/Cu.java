package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.nvrtc.NVRTC.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.ferrule.Device;
import org.ferrule.cuda.nvrtc.nvrtcProgram;
import org.ferrule.memory.HostBuffer;

/** Makes a device's context current for a test, and releases what the test makes in it. */
final class Cu implements AutoCloseable {
    static final String KERNELS = """
            __device__ int counter = 5;
            extern "C" __global__ void add(int* values, int amount) {
                values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
            }
            extern "C" __global__ void count() { counter++; }
            """;

    final CUdevice device;
    final CUcontext context;
    final CUstream stream;
    private final Deque<Runnable> releases = new ArrayDeque<>();

    Cu(Device of) {
        device = CUdevice.of(of);
        context = CUcontext.of(of);
        cuCtxPushCurrent(context);
        stream = own(cuStreamCreate(CUstream_flags.CU_STREAM_NON_BLOCKING), CU::cuStreamDestroy);
    }

    <T> T own(T handle, Consumer<T> release) {
        releases.push(() -> release.accept(handle));
        return handle;
    }

    CUdeviceptr upload(int... values) {
        CUdeviceptr memory = own(cuMemAlloc((long) values.length * Integer.BYTES), CU::cuMemFree);
        cuMemcpyHtoD(memory, values);
        // A copy from pageable memory may still be on its way, and the test's stream does not wait for it.
        cuStreamSynchronize(null);
        return memory;
    }

    int[] download(CUdeviceptr memory, int length) {
        int[] values = new int[length];
        cuStreamSynchronize(stream);
        cuMemcpyDtoH(values, memory);
        return values;
    }

    static int[] ints(HostBuffer buffer) {
        int[] values = new int[(int) buffer.size() / Integer.BYTES];
        buffer.get(0, values);
        return values;
    }

    /** Returns memory that the driver has pinned. */
    HostBuffer pinned(int... values) {
        HostBuffer buffer = own(cuMemAllocHost((long) values.length * Integer.BYTES), CU::cuMemFreeHost);
        buffer.put(0, values);
        return buffer;
    }

    CUevent event() {
        return own(cuEventCreate(0), CU::cuEventDestroy);
    }

    int attribute(int name) {
        return cuDeviceGetAttribute(name, device);
    }

    int architecture() {
        return 10 * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }

    nvrtcProgram compile(String source, String... options) {
        nvrtcProgram program = own(nvrtcCreateProgram(source, "test.cu"), it -> nvrtcDestroyProgram(it));
        nvrtcCompileProgram(
                program,
                Stream.concat(Stream.of("-arch=sm_" + architecture()), Stream.of(options))
                        .toArray(String[]::new));
        return program;
    }

    CUmodule module(String source) {
        return own(cuModuleLoadData(nvrtcGetCUBIN(compile(source))), CU::cuModuleUnload);
    }

    CUfunction add() {
        return cuModuleGetFunction(module(KERNELS), "add");
    }

    /** Launches one block. */
    void launch(CUfunction function, int threads, Object... arguments) {
        cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, arguments);
    }

    static void assumeVersion(int version) {
        assumeTrue(cuDriverGetVersion() >= version, "the driver is older than " + version);
    }

    @Override
    public void close() {
        try {
            cuCtxSynchronize();
            releases.forEach(Runnable::run);
        } finally {
            cuCtxPopCurrent();
        }
    }
}
