package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.ferrule.Device;

/** A context and a queue of the C API's own, and the objects that a test makes in them. */
final class Cl implements AutoCloseable {
    final CLDevice device;
    final CLPlatform platform;
    final CLContext context;
    final CLCommandQueue queue;
    private final Deque<Runnable> releases = new ArrayDeque<>();

    Cl(Device of) {
        device = CLDevice.of(of);
        platform = new CLPlatform(clGetDeviceInfoLong(device, CLDeviceInfo.CL_DEVICE_PLATFORM));
        context = own(clCreateContext(properties(), devices()), CL::clReleaseContext);
        long profiling = CLCommandQueueProperties.CL_QUEUE_PROFILING_ENABLE;
        queue = own(clCreateCommandQueue(context, device, profiling), CL::clReleaseCommandQueue);
    }

    long[] properties() {
        return new long[] {CLContextProperties.CL_CONTEXT_PLATFORM, platform.address()};
    }

    CLDevice[] devices() {
        return new CLDevice[] {device};
    }

    <T> T own(T handle, Consumer<T> release) {
        releases.push(() -> release.accept(handle));
        return handle;
    }

    CLMem own(CLMem memory) {
        return own(memory, CL::clReleaseMemObject);
    }

    CLEvent own(CLEvent event) {
        return own(event, CL::clReleaseEvent);
    }

    CLProgram own(CLProgram program) {
        return own(program, CL::clReleaseProgram);
    }

    CLMem buffer(int... values) {
        return own(clCreateBuffer(context, CLMemFlags.CL_MEM_COPY_HOST_PTR, values));
    }

    int[] read(CLMem buffer) {
        int[] values = new int[(int) clGetMemObjectInfoLong(buffer, CLMemInfo.CL_MEM_SIZE) / Integer.BYTES];
        clEnqueueReadBuffer(queue, buffer, true, 0, values);
        return values;
    }

    CLProgram build(String source) {
        CLProgram program = own(clCreateProgramWithSource(context, source));
        clBuildProgram(program, null, "-cl-kernel-arg-info");
        return program;
    }

    CLKernel kernel(CLProgram program, String name) {
        return own(clCreateKernel(program, name), CL::clReleaseKernel);
    }

    /** Takes the source of a kernel called {@code k}. */
    CLKernel kernel(String source) {
        return kernel(build(source), "k");
    }

    void run(CLKernel kernel, long... size) {
        clEnqueueNDRangeKernel(queue, kernel, null, size, null);
    }

    String version() {
        return clGetPlatformInfoString(platform, CLPlatformInfo.CL_PLATFORM_VERSION);
    }

    boolean is(String driver) {
        return version().contains(driver);
    }

    boolean hasVersion(String version) {
        return version().substring("OpenCL ".length()).compareTo(version) >= 0;
    }

    void assumeVersion(String version) {
        assumeTrue(hasVersion(version), () -> version() + " is older than " + version);
    }

    /** Skips the test on a driver, for a reason that goes after its name. */
    void except(String driver, String reason) {
        assumeTrue(!is(driver), driver + " " + reason);
    }

    @Override
    public void close() {
        clFinish(queue);
        releases.forEach(Runnable::run);
    }
}
