package org.ferrule.samples;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.nvrtc.NVRTC.*;

import java.util.Arrays;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUmodule;
import org.ferrule.cuda.nvrtc.nvrtcProgram;

/** Adds two vectors through CUDA's C API. */
public final class CudaVectorAdd {
    private static final String SOURCE = """
            extern "C" __global__ void add(const float* a, float* b, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) b[i] += a[i];
            }""";

    private CudaVectorAdd() {}

    public static void main(String[] args) {
        float[] a = {1, 2, 3};
        float[] b = {10, 20, 30};

        cuInit(0);
        CUcontext context = cuCtxCreate(0, cuDeviceGet(0));
        nvrtcProgram program = nvrtcCreateProgram(SOURCE, "add.cu");
        nvrtcCompileProgram(program);
        CUmodule module = cuModuleLoadData(nvrtcGetPTX(program));
        nvrtcDestroyProgram(program);

        CUdeviceptr x = cuMemAlloc((long) a.length * Float.BYTES);
        CUdeviceptr y = cuMemAlloc((long) b.length * Float.BYTES);
        cuMemcpyHtoD(x, a);
        cuMemcpyHtoD(y, b);
        cuLaunchKernel(cuModuleGetFunction(module, "add"), 1, 1, 1, 256, 1, 1, 0, null, x, y, a.length);
        cuMemcpyDtoH(b, y);
        System.out.println(Arrays.toString(b));

        cuCtxDestroy(context); // with all that was made in it
    }
}
