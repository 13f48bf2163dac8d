package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUdevice_attribute.*;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.testing.OnEveryDevice;

/** Devices and contexts. */
class ContextTest {
    @OnEveryDevice(Backend.CUDA)
    void aDeviceDescribesItself(Device device) {
        try (Cu cu = new Cu(device)) {
            cuInit(0);
            assertTrue(cuDriverGetVersion() >= 12000 && cuDeviceGetCount() > cu.device.address());
            assertEquals(cu.device, cuDeviceGet(cu.device.address()));
            assertEquals(device.info().name(), cuDeviceGetName(cu.device));
            assertEquals(device.info().memory(), cuDeviceTotalMem(cu.device));
            assertEquals(cu.device, cuDeviceGetByPCIBusId(cuDeviceGetPCIBusId(cu.device)));
            assertNotEquals(0, cuDeviceGetUuid(cu.device).bytes().getLong(0));
            assertEquals(0, cuDeviceCanAccessPeer(cu.device, cu.device));
            int[] major = {0};
            cuDeviceComputeCapability(major, null, cu.device);
            assertEquals(cu.architecture() / 10, major[0]);
            CUdevprop properties = cuDeviceGetProperties(cu.device);
            assertEquals(
                    List.of(32, cu.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)),
                    List.of(properties.SIMDWidth(), properties.maxThreadsDim(2)));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void failuresAreNamedAndExplained(Device device) {
        assertEquals(CUresult.CUDA_ERROR_INVALID_VALUE, ncuDeviceGetCount(0));
        DriverException failure = assertFails(
                DriverException.class,
                () -> cuDeviceGet(99),
                "cuDeviceGet: CUDA_ERROR_INVALID_DEVICE (101). There is no device");
        assertEquals(failure.codeName(), cuGetErrorName(failure.code()));
        assertContains(cuGetErrorString(failure.code()), "device");
        assertFails(
                DriverException.class,
                () -> cuMemAlloc(16),
                "cuMemAlloc: CUDA_ERROR_INVALID_CONTEXT",
                "cuCtxSetCurrent");
    }

    @OnEveryDevice(Backend.CUDA)
    void aFunctionThatTheDriverLacksNamesItsVersion(Device device) {
        assumeTrue(cuDriverGetVersion() < 13040, "the driver has every function");
        assertFails(
                UnavailableException.class,
                () -> cuDeviceGetCliqueCount(CUdevice.of(device)),
                "cuDeviceGetCliqueCount",
                "CUDA 13.4");
        int[] found = {-1};
        assertNotEquals(0, cuGetProcAddress("cuMemAlloc", 12000, 0, found));
        assertEquals(CUdriverProcAddressQueryResult.CU_GET_PROC_ADDRESS_SUCCESS, found[0]);
    }

    @OnEveryDevice(Backend.CUDA)
    void eachVersionOfCreateMakesACurrentContext(Device device) {
        Cu.assumeVersion(12050);
        CUdevice gpu = CUdevice.of(device);
        int yield = CUctx_flags.CU_CTX_SCHED_YIELD;
        for (int version = 2; version <= 4; version++) {
            CUcontext context = switch (version) {
                case 2 -> cuCtxCreate(yield, gpu);
                case 3 -> cuCtxCreate((CUexecAffinityParam.Buffer) null, yield, gpu);
                default -> cuCtxCreate(CUctxCreateParams.create(), yield, gpu);
            };
            assertEquals(context, cuCtxGetCurrent());
            assertEquals(gpu, cuCtxGetDevice());
            assertEquals(yield, cuCtxGetFlags() & CUctx_flags.CU_CTX_SCHED_MASK);
            assertNotEquals(cuCtxGetId(CUcontext.of(device)), cuCtxGetId(null));
            assertEquals(context, cuCtxPopCurrent());
            assertNull(cuCtxGetCurrent());
            cuCtxDestroy(context);
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aContextKeepsItsSettings(Device device) {
        CUcontext context = cuCtxCreate(0, CUdevice.of(device));
        try {
            cuCtxSetLimit(CUlimit.CU_LIMIT_STACK_SIZE, 2048);
            assertEquals(2048, cuCtxGetLimit(CUlimit.CU_LIMIT_STACK_SIZE));
            cuCtxSetCacheConfig(CUfunc_cache.CU_FUNC_CACHE_PREFER_L1);
            assertEquals(CUfunc_cache.CU_FUNC_CACHE_PREFER_L1, cuCtxGetCacheConfig());
            assertTrue(cuCtxGetApiVersion(context) >= 3020);
            cuCtxSetCurrent(null);
            assertNull(cuCtxGetCurrent());
        } finally {
            cuCtxDestroy(context);
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void theObjectApiWorksInThePrimaryContext(Device device) {
        CUdevice gpu = CUdevice.of(device);
        assertEquals(CUcontext.of(device), cuDevicePrimaryCtxRetain(gpu));
        cuDevicePrimaryCtxRelease(gpu);
        int[] active = {0};
        cuDevicePrimaryCtxGetState(gpu, null, active);
        assertEquals(1, active[0]);
    }

    @OnEveryDevice(Backend.CUDA)
    void aGreenContextHasItsShareOfTheDevice(Device device) {
        Cu.assumeVersion(12050);
        try (Cu cu = new Cu(device)) {
            int sm = CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM;
            CUdevResource all = cuDeviceGetDevResource(cu.device, sm);
            assertEquals(
                    cu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                    all.sm().smCount());
            CUdevResource.Buffer share = CUdevResource.create(1);
            assertEquals(1, cuDevSmResourceSplitByCount(share, all, null, 0, 16));
            int flags = CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM;
            CUgreenCtx green =
                    cu.own(cuGreenCtxCreate(cuDevResourceGenerateDesc(share), cu.device, flags), CU::cuGreenCtxDestroy);
            assertEquals(16, cuGreenCtxGetDevResource(green, sm).sm().smCount());
            CUstream stream = cu.own(
                    cuGreenCtxStreamCreate(green, CUstream_flags.CU_STREAM_NON_BLOCKING, 0), CU::cuStreamDestroy);
            assertEquals(green, cuStreamGetGreenCtx(stream));
            assertNull(cuStreamGetGreenCtx(cu.stream));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void theLogReachesACallbackUntilItIsUnregistered(Device device) {
        Cu.assumeVersion(12090);
        List<String> messages = new CopyOnWriteArrayList<>();
        CUlogsCallback callback = (level, message) -> messages.add(message);
        WeakReference<Object> reference = new WeakReference<>(callback);
        CUlogsCallbackHandle handle = cuLogsRegisterCallback(callback);
        callback = null;
        System.gc();
        int[] from = {cuLogsCurrent(0)};
        assertThrows(DriverException.class, () -> cuDeviceGet(99));
        assertBecomes(() -> messages.toString().contains("cuDeviceGet"), "the failure is logged");
        byte[] text = new byte[25600];
        int length = (int) cuLogsDumpToMemory(from, text, 0);
        assertContains(new String(text, 0, length, StandardCharsets.UTF_8), "cuDeviceGet");
        cuLogsUnregisterCallback(handle);
        assertCollected(reference, "the callback");
    }
}
