package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLKernelInfo.*;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

class KernelTest {
    @OnEveryDevice(Backend.OPENCL)
    void everyKindOfArgumentArrives(Device device) {
        try (Cl cl = new Cl(device);
                HostBuffer pair = HostBuffer.allocate(8)) {
            CLKernel kernel = cl.kernel("""
                    typedef struct { int a; float b; } Pair;
                    kernel void k(global int* out, char c, short s, int i, long l, float f, double d, int4 v, Pair p,
                                  local int* shared, global int* absent) {
                        shared[3] = absent == 0;
                        out[0] = c; out[1] = s; out[2] = i; out[3] = l >> 32; out[4] = f; out[5] = d; out[6] = v.w;
                        out[7] = p.a + p.b; out[8] = shared[3];
                    }""");
            CLMem out = cl.buffer(new int[9]);
            pair.putInt(0, 3);
            pair.putFloat(4, 5f);
            assertRefused(() -> clSetKernelArg(kernel, 0, 4096L), "parameter 0 is a pointer", "CLMem");
            assertRefused(() -> clSetKernelArg(kernel, 0, new float[] {1, 2}), "parameter 0 is a pointer");
            clSetKernelArg(kernel, 0, out);
            clSetKernelArg(kernel, 1, (byte) -1);
            clSetKernelArg(kernel, 2, (short) -2);
            clSetKernelArg(kernel, 3, -3);
            clSetKernelArg(kernel, 4, 4L << 32);
            clSetKernelArg(kernel, 5, 5f);
            clSetKernelArg(kernel, 6, 6.0);
            clSetKernelArg(kernel, 7, new int[] {0, 0, 0, 7});
            clSetKernelArg(kernel, 8, pair);
            clSetKernelArgLocal(kernel, 9, 16);
            clSetKernelArg(kernel, 10, (CLMem) null);
            cl.run(kernel, 1);
            assertArrayEquals(new int[] {-1, -2, -3, 4, 5, 6, 7, 8, 1}, cl.read(out));
            assertFails(DriverException.class, () -> clSetKernelArg(kernel, 5, 5.0), "CL_INVALID_ARG_SIZE", "1.0f");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aRangeHasItsOffsetAndGroups(Device device) {
        try (Cl cl = new Cl(device)) {
            CLKernel kernel = cl.kernel("""
                    kernel void k(global int* out) {
                        out[get_global_id(1) * 4 + get_global_id(0)] = 10 * get_local_size(0) + get_group_id(0);
                    }""");
            CLMem out = cl.buffer(new int[8]);
            clSetKernelArg(kernel, 0, out);
            clEnqueueNDRangeKernel(cl.queue, kernel, new long[] {0, 1}, new long[] {4, 1}, new long[] {2, 1});
            assertArrayEquals(new int[] {0, 0, 0, 0, 20, 20, 21, 21}, cl.read(out));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void kernelsTellWhatTheirSourceSays(Device device) {
        try (Cl cl = new Cl(device)) {
            CLProgram program = cl.build("""
                    __attribute__((reqd_work_group_size(2, 3, 1))) kernel void k(constant float* weights) {}
                    kernel void other(int unused) {}""");
            List<String> names = new ArrayList<>();
            for (CLKernel each : clCreateKernelsInProgram(program)) {
                names.add(clGetKernelInfoString(each, CL_KERNEL_FUNCTION_NAME));
                clReleaseKernel(each);
            }
            assertEquals(Set.of("k", "other"), Set.copyOf(names));
            CLKernel kernel = cl.kernel(program, "k");
            assertEquals("weights", clGetKernelArgInfoString(kernel, 0, CLKernelArgInfo.CL_KERNEL_ARG_NAME));
            assertArrayEquals(
                    new long[] {2, 3, 1},
                    clGetKernelWorkGroupInfoLongs(
                            kernel, cl.device, CLKernelWorkGroupInfo.CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
            clRetainKernel(kernel);
            assertEquals(2, clGetKernelInfoInt(kernel, CL_KERNEL_REFERENCE_COUNT));
            clReleaseKernel(kernel);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aCloneHasTheArgumentsOfItsOriginal(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("2.1");
            CLKernel original = cl.kernel("kernel void k(global int* out, int value) { *out = value; }");
            CLMem out = cl.buffer(0);
            clSetKernelArg(original, 0, out);
            clSetKernelArg(original, 1, 5);
            CLKernel clone = cl.own(clCloneKernel(original), CL::clReleaseKernel);
            clSetKernelArg(original, 1, 6);
            cl.run(clone, 1);
            assertArrayEquals(new int[] {5}, cl.read(out));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void subGroupsAreCountedOrRefused(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            CLKernel kernel = cl.kernel("kernel void k(int unused) {}");
            int count = CLKernelSubGroupInfo.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
            if (clGetDeviceInfoInt(cl.device, CLDeviceInfo.CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0) {
                assertFails(
                        DriverException.class,
                        () -> clGetKernelSubGroupInfoLong(kernel, cl.device, count, new long[] {1}),
                        "CL_INVALID_OPERATION");
            } else {
                assertEquals(1, clGetKernelSubGroupInfoLong(kernel, cl.device, count, new long[] {1}));
            }
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aNativeKernelIsJavaThatGetsItsBuffers(Device device) {
        try (Cl cl = new Cl(device)) {
            long can = clGetDeviceInfoLong(cl.device, CLDeviceInfo.CL_DEVICE_EXECUTION_CAPABILITIES);
            assumeTrue(
                    (can & CLDeviceExecCapabilities.CL_EXEC_NATIVE_KERNEL) != 0, "the device runs no native kernels");
            CLMem[] buffers = {cl.buffer(1, 2)};
            byte[] arguments = new byte[16];
            arguments[0] = 40;
            CLNativeKernel add = args -> {
                HostBuffer values = HostBuffer.at(args.getLong(8), 8);
                values.putInt(4, values.getInt(4) + args.getByte(0));
            };
            clEnqueueNativeKernel(cl.queue, add, arguments, buffers, new int[] {8});
            assertArrayEquals(new int[] {1, 42}, cl.read(buffers[0]));
            assertRefused(
                    () -> clEnqueueNativeKernel(cl.queue, add, arguments, buffers, new int[] {9}),
                    "byte 9",
                    "16 bytes");
        }
    }
}
