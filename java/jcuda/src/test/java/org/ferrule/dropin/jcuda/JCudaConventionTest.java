package org.ferrule.dropin.jcuda;

import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLog;
import static jcuda.runtime.JCuda.cudaEventCreate;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.concurrent.CompletableFuture;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcurand.JCurand;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaStream_t;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Removals;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How JCuda reports failures, and what its handles, strings and structs are like. */
class JCudaConventionTest {
    public static void main(String[] args) {
        JCudaDriver.setExceptionsEnabled(true);
        System.out.println(nvrtcResult.stringFor(nvrtcCompileProgram(new nvrtcProgram(), 0, null)));
    }

    @AfterEach
    void turnExceptionsOff() {
        Setup.setExceptionsEnabled(false);
    }

    @Test
    void exceptionsAreOffUntilTheClassOwnSwitchIsOn() throws Exception {
        assertEquals("NVRTC_ERROR_INVALID_PROGRAM", Jvm.running(getClass()).output());
    }

    @Test
    void aMessageIsExactlyTheCodesName() {
        JNvrtc.setExceptionsEnabled(true);
        CudaException thrown = assertThrows(CudaException.class, () -> Setup.ptx("nonsense"));
        assertEquals("NVRTC_ERROR_COMPILATION", thrown.getMessage());
        assertContains(thrown.getCause().getMessage(), "nvrtcCompileProgram");
    }

    @Test
    void sourceIsUtf8AndStringsComeBackInArrays() {
        nvrtcProgram program = new nvrtcProgram();
        nvrtcCreateProgram(program, "static_assert(sizeof(\"µ\") == 3, \"\");\n#error Größe", "a.cu", 0, null, null);
        nvrtcCompileProgram(program, 0, null);
        String[] log = new String[1];
        nvrtcGetProgramLog(program, log);
        nvrtcDestroyProgram(program);
        assertContains(log[0], "a.cu(2)", "Größe");
        assertFalse(log[0].contains("static assertion"), log[0]);
    }

    @Test
    void aNullIsNamed() {
        assertFails(NullPointerException.class, () -> cuMemAlloc(null, 4), "'dptr'", "cuMemAlloc");
    }

    @Test
    void structsHaveTheirArrays() {
        cudaDeviceProp properties = new cudaDeviceProp();
        assertEquals(256, properties.name.length);
        assertEquals(3, properties.maxGridSize.length);
        assertEquals(3, new CUDA_TEXTURE_DESC().addressMode.length);
    }

    @Test
    void onlyWhatNvidiaRemovedIsAlwaysUnsupported() throws Exception {
        assertEquals(
                "[cudaConfigureCall, cudaLaunch, cudaSetupArgument]",
                Removals.in(JCudaDriver.class, JCuda.class, JNvrtc.class, JCublas2.class, JCurand.class));
    }

    @OnEveryDevice(CUDA)
    void handlesAreFilledInPlaceAndKeepTheirValue(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr memory = cuda.upload(1);
            String value = memory.toString();
            cuMemFree(memory);
            assertNotEquals(new CUdeviceptr(), memory);
            assertEquals(value, memory.toString());
        }
    }

    @OnEveryDevice(CUDA)
    void callsActOnTheThreadsCurrentContext(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUcontext popped = new CUcontext();
            cuCtxPopCurrent(popped);
            assertEquals(cuda.context, popped);
            CompletableFuture<int[]> elsewhere = new CompletableFuture<>();
            org.ferrule.testing.Threads.run(1, index -> {
                assertFails(CudaException.class, () -> cuda.upload(1), "CUDA_ERROR_INVALID_CONTEXT");
                cuCtxSetCurrent(cuda.context);
                elsewhere.complete(cuda.through(Pointer.to(new int[] {5}), 1));
            });
            assertArrayEquals(new int[] {5}, elsewhere.join());
        }
    }

    @OnEveryDevice(CUDA)
    void streamsAndEventsConvertBetweenDriverAndRuntime(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUstream stream = cuda.stream();
            cudaEvent_t event = new cudaEvent_t();
            cudaEventCreate(event);
            cudaEventRecord(event, new cudaStream_t(stream));
            assertEquals(CUDA_SUCCESS, cuEventSynchronize(new CUevent(event)));
            assertEquals(stream, new CUstream(new cudaStream_t(stream)));
            assertEquals(event, new cudaEvent_t(new CUevent(event)));
        }
    }
}
