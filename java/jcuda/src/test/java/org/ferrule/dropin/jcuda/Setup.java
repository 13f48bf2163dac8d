package org.ferrule.dropin.jcuda;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcurand.JCurand;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.runtime.JCuda;
import org.ferrule.Device;

/** What a JCuda program sets up first: a context of its own, with exceptions on. Closing destroys all that is in it. */
final class Setup implements AutoCloseable {
    static final String ADD = """
            extern "C" __global__ void add(int* values, int step) { values[blockIdx.x * blockDim.x + threadIdx.x] += step; }""";

    final CUdevice device = new CUdevice();
    final CUcontext context = new CUcontext();

    Setup(Device same) {
        setExceptionsEnabled(true);
        cuInit(0);
        cuDeviceGet(device, org.ferrule.cuda.CUdevice.of(same).address());
        cuCtxCreate(context, 0, device);
    }

    static void setExceptionsEnabled(boolean enabled) {
        JCudaDriver.setExceptionsEnabled(enabled);
        JCuda.setExceptionsEnabled(enabled);
        JNvrtc.setExceptionsEnabled(enabled);
        JCublas2.setExceptionsEnabled(enabled);
        JCurand.setExceptionsEnabled(enabled);
    }

    static String ptx(String source) {
        nvrtcProgram program = new nvrtcProgram();
        nvrtcCreateProgram(program, source, null, 0, null, null);
        nvrtcCompileProgram(program, 0, null);
        String[] ptx = new String[1];
        nvrtcGetPTX(program, ptx);
        nvrtcDestroyProgram(program);
        return ptx[0];
    }

    static ByteBuffer direct(int... values) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder());
        bytes.asIntBuffer().put(values);
        return bytes;
    }

    CUmodule module(String source) {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, ptx(source));
        return module;
    }

    CUfunction function(CUmodule module, String name) {
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }

    CUfunction adder() {
        return function(module(ADD), "add");
    }

    CUstream stream() {
        CUstream stream = new CUstream();
        cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
        return stream;
    }

    /** Launches a kernel with the parameters of {@link #ADD}. */
    void add(CUfunction function, Pointer values, int step, int count, CUstream stream) {
        launch(function, count, stream, Pointer.to(Pointer.to(values), Pointer.to(new int[] {step})));
    }

    void launch(CUfunction function, int count, CUstream stream, Pointer arguments) {
        cuLaunchKernel(function, count, 1, 1, 1, 1, 1, 0, stream, arguments, null);
    }

    CUdeviceptr upload(int... values) {
        return upload(Pointer.to(values), 4L * values.length);
    }

    CUdeviceptr upload(Pointer from, long bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, bytes);
        cuMemcpyHtoD(memory, from, bytes);
        cuCtxSynchronize();
        return memory;
    }

    int[] read(CUdeviceptr memory, int count) {
        int[] values = new int[count];
        cuCtxSynchronize();
        cuMemcpyDtoH(Pointer.to(values), memory, 4L * count);
        return values;
    }

    /** Returns the first ints that the device gets from a pointer. */
    int[] through(Pointer from, int count) {
        return read(upload(from, 4L * count), count);
    }

    @Override
    public void close() {
        setExceptionsEnabled(false);
        cuCtxDestroy(context);
    }
}
