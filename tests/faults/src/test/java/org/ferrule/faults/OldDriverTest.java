package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.Kernel;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.nvrtc.NVRTC;
import org.ferrule.cuda.nvrtc.nvrtcProgram;
import org.ferrule.error.UnavailableException;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLPlatform;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drivers and compilers that are old, partly missing, or not where they usually are. */
class OldDriverTest {
    private static final String PTX = ".version 8.0\n.entry add(.param .u64 values, .param .u32 amount) { ret; }";

    /** Prints what compiling says, and runs PTX, which needs no compiler. */
    static final class Compile {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                System.out.println(assertThrows(UnavailableException.class, () -> Run.compile(device)));
                DeviceArray<int[]> array = device.allocate(int[].class, 4);
                DeviceEvent start = device.queue().mark();
                device.load(PTX.getBytes(StandardCharsets.UTF_8)).kernel("add").launch(Run.FOUR, array, 7);
                assertEquals(7, array.download()[3]);
                // The driver has no cuEventElapsedTime_v2.
                assertEquals(2, device.queue().mark().timeSince(start).toMillis());
                assertFails(UnavailableException.class, () -> CU.ncuCtxCreate_v4(0, 0, 0, 0), "CUDA 12.5");
            }
            Fake.assertClean();
        }
    }

    static final class Survey {
        public static void main(String[] args) {
            System.out.println(Device.list().stream().map(it -> it.id()).toList());
            System.setProperty("ferrule.device", "none");
            System.out.println(assertThrows(UnavailableException.class, Device::best));
        }
    }

    static final class NewerFunctions {
        public static void main(String[] args) {
            CLPlatform platform = CL.clGetPlatformIDs()[0];
            CLDevice device = CL.clGetDeviceIDs(platform, -1)[0];
            assertThrows(UnavailableException.class, () -> CL.nclUnloadPlatformCompiler(platform.address()));
            System.out.println(assertThrows(UnavailableException.class, () -> CL.clRetainDevice(device)));
            Survey.main(args);
        }
    }

    @Test
    void withoutNvrtcTheMessageNamesTheFileAndPtxStillRuns() throws Exception {
        String output = Jvm.running(Compile.class)
                .variable("FERRULE_NVRTC_LIBRARY", "libnonvrtc.so")
                .output();
        assertContains(output, "libnonvrtc.so", "nvidia-cuda-nvrtc", "-Dferrule.device=opencl:0");
    }

    /** The fake driver has none of the functions of CUDA 12.4 that describe a module's kernels. */
    @Test
    void aCubinLoadsOnADriverThatCannotListItsKernels() {
        nvrtcProgram program = NVRTC.nvrtcCreateProgram(
                "extern \"C\" __global__ void add(int* a, int b) { *a += b; }", "add.cu", null, null);
        NVRTC.nvrtcCompileProgram(program, new String[] {"-arch=sm_90"});
        byte[] cubin = NVRTC.nvrtcGetCUBIN(program);
        NVRTC.nvrtcDestroyProgram(program);
        try (Device device = Fake.open("cuda:0")) {
            Kernel add = device.load(cubin).kernel("add");
            DeviceArray<int[]> array = device.allocate(int[].class, 4);
            add.launch(Run.FOUR, array, 7);
            assertEquals(7, array.download()[3]);
            assertRefused(() -> add.launch(Run.FOUR, array), "takes 2 arguments");
        }
    }

    @Test
    void nvrtcWithoutItsBuiltinsSaysSo(@TempDir Path alone) throws Exception {
        Path copy = Files.createSymbolicLink(alone.resolve("libnvrtc.so.13"), Fake.nvrtc13());
        String output = Jvm.running(Compile.class)
                .variable("FERRULE_NVRTC_LIBRARY", copy.toString())
                .variable("FERRULE_CACHE_SIZE", "0")
                .output();
        assertContains(output, "needs its builtins library", "libnvrtc-builtins.so.13");
    }

    @Test
    void nvrtcNewerThanTheDriverNamesBothVersions() throws Exception {
        String output = Jvm.running(Compile.class)
                .variable("FERRULE_NVRTC_LIBRARY", Fake.nvrtc13().toString())
                .variable("FAKE_CUDA_VERSION", "12000")
                .output();
        assertContains(output, "NVRTC is of CUDA 13.", "serves only 12.0", "Install NVRTC 12");
    }

    @Test
    void driversThatAreTooOldOrOfTheOtherByteOrderAreLeftOutWithTheReason() throws Exception {
        String output = Jvm.running(Survey.class)
                .variable("FAKE_CUDA_VERSION", "11080")
                .variable("FAKE_BIG_ENDIAN", "1")
                .output();
        assertContains(output, "[opencl:0]", "serves CUDA 11.8", "driver 525", "big-endian");
    }

    @Test
    void aPlatformOfOpenCl11IsNeverCalledThroughAnEmptyEntry() throws Exception {
        String output = Jvm.running(NewerFunctions.class)
                .variable("FAKE_OPENCL_VERSION", "1.1")
                .output();
        assertContains(output, "clRetainDevice came with OpenCL 1.2", "[cuda:0, cuda:1]", "Ferrule needs OpenCL 1.2");
    }

    @Test
    void aToolkitsStubIsPassedOverAndAnOverrideWins(@TempDir Path stubs, @TempDir Path real) throws Exception {
        Files.writeString(stubs.resolve("libcuda.so"), "This is no library.");
        Files.createSymbolicLink(real.resolve("libcuda.so.1"), Fake.FILE);
        Jvm jvm = Jvm.running(Survey.class)
                .variable("LD_LIBRARY_PATH", stubs + ":" + real)
                .variable("FERRULE_CUDA_LIBRARY", "");
        assertContains(jvm.output(), "[cuda:0, cuda:1, ");
        jvm.variable("FERRULE_CUDA_LIBRARY", stubs.resolve("libcuda.so").toString());
        assertContains(jvm.output(), "[opencl:0, opencl:1]", stubs + "/libcuda.so");
        jvm.option("-Dferrule.cuda.library=" + Files.createSymbolicLink(real.resolve("my driver.bin"), Fake.FILE));
        assertContains(jvm.output(), "[cuda:0, cuda:1, ");
    }
}
