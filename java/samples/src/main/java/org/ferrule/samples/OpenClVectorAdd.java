package org.ferrule.samples;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLMemFlags.*;

import java.util.Arrays;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLDeviceType;
import org.ferrule.opencl.CLKernel;
import org.ferrule.opencl.CLMem;
import org.ferrule.opencl.CLProgram;

/** Adds two vectors through OpenCL's C API. */
public final class OpenClVectorAdd {
    private static final String SOURCE = """
            kernel void add(global const float* a, global float* b) {
                b[get_global_id(0)] += a[get_global_id(0)];
            }""";

    private OpenClVectorAdd() {}

    public static void main(String[] args) {
        float[] a = {1, 2, 3};
        float[] b = {10, 20, 30};

        CLDevice device = clGetDeviceIDs(clGetPlatformIDs()[0], CLDeviceType.CL_DEVICE_TYPE_ALL)[0];
        CLContext context = clCreateContext(null, new CLDevice[] {device});
        CLCommandQueue queue = clCreateCommandQueue(context, device, 0);
        CLProgram program = clCreateProgramWithSource(context, SOURCE);
        clBuildProgram(program, null, null);
        CLKernel add = clCreateKernel(program, "add");

        CLMem x = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, a);
        CLMem y = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, b);
        clSetKernelArg(add, 0, x);
        clSetKernelArg(add, 1, y);
        clEnqueueNDRangeKernel(queue, add, null, new long[] {a.length}, null);
        clEnqueueReadBuffer(queue, y, true, 0, b);
        System.out.println(Arrays.toString(b));

        clReleaseMemObject(x);
        clReleaseMemObject(y);
        clReleaseKernel(add);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }
}
