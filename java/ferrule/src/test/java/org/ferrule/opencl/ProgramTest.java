package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLProgramBuildInfo.*;
import static org.ferrule.opencl.CLProgramInfo.*;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.testing.OnEveryDevice;

class ProgramTest {
    private static final String ANSWER = "kernel void k(global int* out) { *out = 42; }";

    private static int result(Cl cl, CLProgram program) {
        CLKernel kernel = cl.kernel(program, "k");
        CLMem out = cl.buffer(0);
        clSetKernelArg(kernel, 0, out);
        clEnqueueTask(cl.queue, kernel);
        return cl.read(out)[0];
    }

    @OnEveryDevice(Backend.OPENCL)
    void sourcesAreJoinedAndOptionsApply(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            String[] parts = {"// größer 😀\n", "kernel void k(global int* out) { *out = N; }"};
            CLProgram program = cl.own(clCreateProgramWithSource(cl.context, parts));
            CompletableFuture<CLProgram> built = new CompletableFuture<>();
            clBuildProgram(program, cl.devices(), "-DN=7", built::complete);
            assertEquals(program, built.get(60, TimeUnit.SECONDS));
            assertEquals(7, result(cl, program));
            assertContains(clGetProgramInfoString(program, CL_PROGRAM_SOURCE), parts);
            assertEquals(
                    CLBuildStatus.CL_BUILD_SUCCESS,
                    clGetProgramBuildInfoInt(program, cl.device, CL_PROGRAM_BUILD_STATUS));
            int references = clGetProgramInfoInt(program, CL_PROGRAM_REFERENCE_COUNT);
            clRetainProgram(program);
            assertEquals(references + 1, clGetProgramInfoInt(program, CL_PROGRAM_REFERENCE_COUNT));
            clReleaseProgram(program);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aFailedBuildGivesItsLog(Device device) {
        try (Cl cl = new Cl(device)) {
            assertFails(
                    DriverException.class,
                    () -> cl.build("kernel void k() { misspelt(); nowhere = 1; }"),
                    "CL_BUILD_PROGRAM_FAILURE",
                    "nowhere");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void partsCompileWithHeadersAndLink(Device device) {
        try (Cl cl = new Cl(device)) {
            CLProgram header = cl.own(clCreateProgramWithSource(cl.context, "int twice(int x);"));
            CLProgram main = cl.own(clCreateProgramWithSource(
                    cl.context, "#include \"twice.h\"\nkernel void k(global int* out) { *out = twice(21); }"));
            CLProgram twice = cl.own(clCreateProgramWithSource(cl.context, "int twice(int x) { return 2 * x; }"));
            clCompileProgram(main, null, null, new CLProgram[] {header}, new String[] {"twice.h"});
            clCompileProgram(twice, cl.devices(), null, null, null);
            assertEquals(42, result(cl, cl.own(clLinkProgram(cl.context, null, null, new CLProgram[] {main, twice}))));
            assertRefused(
                    () -> clCompileProgram(main, null, null, new CLProgram[] {header}, new String[0]),
                    "header_include_names");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aBinaryLoadsAgainAfterTheCompilerIsUnloaded(Device device) {
        try (Cl cl = new Cl(device)) {
            CLProgram original = cl.build(ANSWER);
            assertRefused(() -> clGetProgramInfoLongs(original, CL_PROGRAM_BINARIES), "clGetProgramInfoBinaries");
            byte[][] binaries = clGetProgramInfoBinaries(original);
            clUnloadPlatformCompiler(cl.platform);
            clUnloadCompiler();
            int[] status = {1};
            CLProgram loaded = cl.own(clCreateProgramWithBinary(cl.context, cl.devices(), binaries, status));
            clBuildProgram(loaded, null, null);
            assertEquals(List.of(0, 42), List.of(status[0], result(cl, loaded)));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void theStatusOfABinaryArrivesEvenIfItIsRefused(Device device) {
        try (Cl cl = new Cl(device)) {
            assumeTrue(cl.is("PoCL"), "other drivers look at a binary later, or give no status");
            int[] status = {0};
            assertThrows(
                    DriverException.class,
                    () -> clCreateProgramWithBinary(cl.context, cl.devices(), new byte[][] {new byte[99]}, status));
            assertEquals(CLErrorCode.CL_INVALID_BINARY, status[0]);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void onlyTheBuiltInKernelsThatADeviceListsMakeAProgram(Device device) {
        try (Cl cl = new Cl(device)) {
            assertFails(
                    DriverException.class,
                    () -> clCreateProgramWithBuiltInKernels(cl.context, cl.devices(), "none"),
                    "CL_INVALID_");
            String name = clGetDeviceInfoString(cl.device, CLDeviceInfo.CL_DEVICE_BUILT_IN_KERNELS)
                    .split(";", -1)[0];
            assumeTrue(!name.isEmpty(), "the device has none");
            CLProgram program = cl.own(clCreateProgramWithBuiltInKernels(cl.context, cl.devices(), name));
            assertArrayEquals(new long[] {cl.device.address()}, clGetProgramInfoLongs(program, CL_PROGRAM_DEVICES));
        }
    }

    /** None of the drivers that the tests run on reads SPIR-V or has destructors for a program's globals. */
    @OnEveryDevice(Backend.OPENCL)
    void whatNeedsAnIntermediateLanguageIsRefusedWithoutOne(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            CLProgram program = cl.build(ANSWER);
            assertFails(DriverException.class, () -> clCreateProgramWithIL(cl.context, new int[8]), "CL_INVALID_");
            assertFails(DriverException.class, () -> clSetProgramSpecializationConstant(program, 1, 5), "CL_INVALID_");
            assertFails(
                    DriverException.class, () -> clSetProgramReleaseCallback(program, released -> {}), "CL_INVALID_");
        }
    }
}
