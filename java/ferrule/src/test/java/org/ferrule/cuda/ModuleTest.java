package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUjit_option.*;
import static org.ferrule.cuda.nvrtc.NVRTC.*;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

/** Modules, libraries and linking. */
class ModuleTest {
    private static void assertAdds(Cu cu, CUfunction add) {
        CUdeviceptr values = cu.upload(1, 2);
        cu.launch(add, 2, values, 10);
        assertArrayEquals(new int[] {11, 12}, cu.download(values, 2));
    }

    @OnEveryDevice(Backend.CUDA)
    void aModuleLoadsFromTextBytesAndFiles(Device device, @TempDir Path folder) throws Exception {
        try (Cu cu = new Cu(device)) {
            String ptx = nvrtcGetPTX(cu.compile(Cu.KERNELS));
            byte[] cubin = nvrtcGetCUBIN(cu.compile(Cu.KERNELS));
            Path file = Files.writeString(folder.resolve("kernels.ptx"), ptx);
            for (CUmodule module :
                    List.of(cuModuleLoadData(ptx), cuModuleLoadData(cubin), cuModuleLoad(file.toString()))) {
                assertAdds(cu, cuModuleGetFunction(cu.own(module, CU::cuModuleUnload), "add"));
            }
            assertRefused(() -> cuModuleLoadData(Arrays.copyOf(cubin, cubin.length / 2)), "cut short");
            assertFails(DriverException.class, () -> cuModuleLoadData(new byte[3]), "cuModuleLoadData");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aModuleHasItsGlobalsAndFunctions(Device device) {
        Cu.assumeVersion(12040);
        try (Cu cu = new Cu(device)) {
            CUmodule module = cu.module(Cu.KERNELS);
            long[] size = {0};
            CUdeviceptr counter = cuModuleGetGlobal(size, module, "counter");
            cu.launch(cuModuleGetFunction(module, "count"), 1);
            assertEquals(List.of(4L, 6), List.of(size[0], cu.download(counter, 1)[0]));

            CUfunction[] all = new CUfunction[cuModuleGetFunctionCount(module)];
            cuModuleEnumerateFunctions(all, module);
            assertEquals(
                    List.of("add", "count"),
                    Arrays.stream(all).map(CU::cuFuncGetName).sorted().toList());
            CUfunction add = cuModuleGetFunction(module, "add");
            assertEquals(module, cuFuncGetModule(add));
            cuFuncLoad(add);
            assertEquals(CUfunctionLoadingState.CU_FUNCTION_LOADING_STATE_LOADED, cuFuncIsLoaded(add));
            long[] offset = {0};
            cuFuncGetParamInfo(add, 1, offset, size);
            assertEquals(List.of(8L, 4L), List.of(offset[0], size[0]));
            assertFails(
                    DriverException.class, () -> cuModuleGetFunction(module, "ad"), "CUDA_ERROR_NOT_FOUND", "mangled");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void optionsApplyAndBringBackTheLog(Device device) {
        try (Cu cu = new Cu(device);
                HostBuffer log = HostBuffer.allocate(4096)) {
            String ptx = nvrtcGetPTX(cu.compile(Cu.KERNELS));
            CUoptions options =
                    new CUoptions().set(CU_JIT_OPTIMIZATION_LEVEL, 1).set(CU_JIT_ERROR_LOG_BUFFER, log);
            assertAdds(cu, cuModuleGetFunction(cu.own(cuModuleLoadDataEx(ptx, options), CU::cuModuleUnload), "add"));
            assertFails(
                    DriverException.class,
                    () -> cuModuleLoadDataEx(ptx.replace("ret;", "wrong;"), options),
                    "CUDA_ERROR_INVALID_PTX",
                    "wrong");
            long written = options.getLong(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
            assertTrue(written > 0 && written < log.size());
            assertRefused(
                    () -> cuModuleLoadDataEx(ptx, new CUoptions().set(CU_JIT_INFO_LOG_BUFFER, 16)),
                    "takes a HostBuffer");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aLibraryHasKernelsForEveryContext(Device device, @TempDir Path folder) throws Exception {
        Cu.assumeVersion(12050);
        try (Cu cu = new Cu(device)) {
            byte[] cubin = nvrtcGetCUBIN(cu.compile(Cu.KERNELS));
            CUlibrary library = cu.own(cuLibraryLoadData(cubin), CU::cuLibraryUnload);
            CUkernel add = cuLibraryGetKernel(library, "add");
            assertAdds(cu, cuKernelGetFunction(add));
            assertAdds(cu, cuModuleGetFunction(cuLibraryGetModule(library), "add"));
            assertAdds(cu, new CUfunction(add.address()));
            assertRefused(() -> cu.launch(new CUfunction(add.address()), 1, 5), "[8, 4]", "[4]");
            assertEquals(List.of("add", library), List.of(cuKernelGetName(add), cuKernelGetLibrary(add)));
            assertArrayEquals(new int[] {5}, cu.download(cuLibraryGetGlobal(null, library, "counter"), 1));
            CUkernel[] all = new CUkernel[cuLibraryGetKernelCount(library)];
            cuLibraryEnumerateKernels(all, library);
            assertTrue(all.length == 2 && List.of(all).contains(add));
            int shared = CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            cuKernelSetAttribute(shared, 1024, add, cu.device);
            assertEquals(1024, cuKernelGetAttribute(shared, add, cu.device));

            String file = Files.write(folder.resolve("kernels.cubin"), cubin).toString();
            CUlibrary second = cuLibraryLoadFromFile(file, new CUoptions().set(CU_JIT_OPTIMIZATION_LEVEL, 4), null);
            assertAdds(cu, cuKernelGetFunction(cuLibraryGetKernel(cu.own(second, CU::cuLibraryUnload), "add")));
            CUoptions preserved = new CUoptions().set(CUlibraryOption.CU_LIBRARY_BINARY_IS_PRESERVED, 1);
            assertRefused(() -> cuLibraryLoadData(cubin, null, preserved), "after the call");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void partsLinkAndTheOptionsAreWrittenAtTheEnd(Device device, @TempDir Path folder) throws Exception {
        try (Cu cu = new Cu(device);
                HostBuffer log = HostBuffer.allocate(4096)) {
            String main = nvrtcGetPTX(cu.compile("""
                    __device__ int sum(int, int);
                    extern "C" __global__ void add(int* v, int n) { v[threadIdx.x] = sum(v[threadIdx.x], n); }""", "-rdc=true"));
            String sum = nvrtcGetPTX(cu.compile("__device__ int sum(int a, int b) { return a + b; }", "-rdc=true"));
            CUoptions options = new CUoptions()
                    .set(CU_JIT_WALL_TIME, 0)
                    .set(CU_JIT_LOG_VERBOSE, 1)
                    .set(CU_JIT_INFO_LOG_BUFFER, log);
            CUlinkState link = cu.own(cuLinkCreate(options), CU::cuLinkDestroy);
            cuLinkAddData(link, CUjitInputType.CU_JIT_INPUT_PTX, main.getBytes(StandardCharsets.UTF_8), "main", null);
            cuLinkAddFile(
                    link,
                    CUjitInputType.CU_JIT_INPUT_PTX,
                    Files.writeString(folder.resolve("sum.ptx"), sum).toString(),
                    null);
            assertAdds(
                    cu, cuModuleGetFunction(cu.own(cuModuleLoadData(cuLinkComplete(link)), CU::cuModuleUnload), "add"));
            assertTrue(options.getFloat(CU_JIT_WALL_TIME) > 0);
            assertContains(options.getString(CU_JIT_INFO_LOG_BUFFER), "add");
        }
    }
}
