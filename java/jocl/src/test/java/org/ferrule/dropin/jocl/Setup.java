package org.ferrule.dropin.jocl;

import static org.jocl.CL.CL_CONTEXT_PLATFORM;
import static org.jocl.CL.CL_DEVICE_PLATFORM;
import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_TRUE;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clCreateUserEvent;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetDeviceInfo;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clReleaseContext;
import static org.jocl.CL.clReleaseEvent;
import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clReleaseProgram;
import static org.jocl.CL.clSetKernelArg;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.ferrule.Device;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** What a JOCL program sets up first: a context and a queue, with exceptions on. Closing releases all that it made. */
final class Setup implements AutoCloseable {
    static final String ADD = "kernel void add(global int* values, int amount) { values[get_global_id(0)] += amount; }";

    final cl_platform_id platform = new cl_platform_id();
    final cl_device_id device;
    final cl_context context;
    final cl_command_queue queue;
    private final List<Runnable> releases = new ArrayList<>();

    Setup(Device same) {
        CL.setExceptionsEnabled(true);
        device = find(org.ferrule.opencl.CLDevice.of(same).address());
        clGetDeviceInfo(device, CL_DEVICE_PLATFORM, Sizeof.cl_platform_id, Pointer.to(platform), null);
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, platform);
        context = clCreateContext(properties, 1, new cl_device_id[] {device}, null, null, null);
        releases.add(() -> clReleaseContext(context));
        queue = queue(0);
    }

    static ByteBuffer direct(int... values) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder());
        bytes.asIntBuffer().put(values);
        return bytes;
    }

    cl_command_queue queue(long properties) {
        cl_command_queue made = clCreateCommandQueue(context, device, properties, null);
        releases.add(() -> clReleaseCommandQueue(made));
        return made;
    }

    cl_mem buffer(int... values) {
        return own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4L * values.length, Pointer.to(values), null));
    }

    cl_mem own(cl_mem memory) {
        releases.add(() -> clReleaseMemObject(memory));
        return memory;
    }

    cl_program own(cl_program program) {
        releases.add(() -> clReleaseProgram(program));
        return program;
    }

    cl_event userEvent() {
        cl_event event = clCreateUserEvent(context, null);
        releases.add(() -> clReleaseEvent(event));
        return event;
    }

    cl_program source(String source) {
        return own(clCreateProgramWithSource(context, 1, new String[] {source}, null, null));
    }

    cl_kernel kernel(String source, String name) {
        return kernel(source(source), name);
    }

    cl_kernel kernel(cl_program program, String name) {
        clBuildProgram(program, 0, null, "-cl-kernel-arg-info", null, null);
        cl_kernel kernel = clCreateKernel(program, name, null);
        releases.add(() -> clReleaseKernel(kernel));
        return kernel;
    }

    /** Runs a kernel with the parameters of {@link #ADD}. */
    void add(cl_kernel kernel, cl_mem values, int step, int count) {
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(values));
        clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {step}));
        run(kernel, count);
    }

    void run(cl_kernel kernel, long... size) {
        clEnqueueNDRangeKernel(queue, kernel, size.length, null, size, null, 0, null, null);
    }

    int[] read(cl_mem buffer, int count) {
        int[] values = new int[count];
        read(buffer, 4L * count, Pointer.to(values));
        return values;
    }

    void read(cl_mem buffer, long bytes, Pointer to) {
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, to, 0, null, null);
    }

    /** Returns the first ints that the device gets from a pointer. */
    int[] through(Pointer from, int count) {
        cl_mem buffer = buffer(new int[count]);
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4L * count, from, 0, null, null);
        return read(buffer, count);
    }

    @Override
    public void close() {
        clFinish(queue);
        Collections.reverse(releases);
        releases.forEach(Runnable::run);
        CL.setExceptionsEnabled(false);
    }

    private static cl_device_id find(long address) {
        cl_platform_id[] platforms = new cl_platform_id[16];
        clGetPlatformIDs(platforms.length, platforms, null);
        return Arrays.stream(platforms)
                .filter(Objects::nonNull)
                .flatMap(platform -> {
                    cl_device_id[] devices = new cl_device_id[16];
                    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.length, devices, null);
                    return Arrays.stream(devices);
                })
                .filter(device -> device != null && device.getNativePointer() == address)
                .findFirst()
                .orElseThrow();
    }
}
