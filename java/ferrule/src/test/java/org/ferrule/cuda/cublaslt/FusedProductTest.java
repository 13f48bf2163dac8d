package org.ferrule.cuda.cublaslt;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.cublas.cublasComputeType_t.CUBLAS_COMPUTE_32F;
import static org.ferrule.cuda.cublaslt.CUBLASLT.*;
import static org.ferrule.cuda.cublaslt.cublasLtEpilogue_t.CUBLASLT_EPILOGUE_BIAS;
import static org.ferrule.cuda.cublaslt.cublasLtMatmulDescAttributes_t.*;
import static org.ferrule.cuda.cublaslt.cublasLtPointerMode_t.CUBLASLT_POINTER_MODE_DEVICE;
import static org.ferrule.cuda.runtime.cudaDataType.CUDA_R_16BF;
import static org.ferrule.cuda.runtime.cudaDataType.CUDA_R_32F;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import org.ferrule.BFloat16;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.Reals;
import org.ferrule.error.DriverException;
import org.ferrule.testing.OnEveryDevice;

class FusedProductTest {
    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void aProductOfBfloatsGetsItsBias(Device device) {
        int m = 64;
        int n = 48;
        int k = 32;
        Random random = new Random(4);
        double[] a = random.ints((long) m * k, -4, 5).asDoubleStream().toArray();
        double[] b = random.ints((long) k * n, -4, 5).asDoubleStream().toArray();
        double[] bias = random.ints(m, -50, 51).asDoubleStream().toArray();
        DeviceArray<short[]> result = device.allocate(short[].class, (long) m * n);

        CU.cuCtxPushCurrent(CUcontext.of(device));
        cublasLtHandle_t handle = cublasLtCreate();
        cublasLtMatmulDesc_t product = cublasLtMatmulDescCreate(CUBLAS_COMPUTE_32F, CUDA_R_32F);
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, upload(device, bias));
        cublasLtMatrixLayout_t aLayout = cublasLtMatrixLayoutCreate(CUDA_R_16BF, m, k, m);
        cublasLtMatrixLayout_t bLayout = cublasLtMatrixLayoutCreate(CUDA_R_16BF, k, n, k);
        cublasLtMatrixLayout_t layout = cublasLtMatrixLayoutCreate(CUDA_R_16BF, m, n, m);
        cublasLtMatmulPreference_t preference = cublasLtMatmulPreferenceCreate();
        cublasLtMatmulHeuristicResult_t.Buffer best = cublasLtMatmulHeuristicResult_t.create(1);
        CUdeviceptr d = CUdeviceptr.of(result);
        try (CommandQueue.Borrow borrow = device.queue().borrow(result)) {
            assertEquals(
                    1,
                    cublasLtMatmulAlgoGetHeuristic(
                            handle, product, aLayout, bLayout, layout, layout, preference, best));
            cublasLtMatmul(
                    handle,
                    product,
                    0.5,
                    upload(device, a),
                    aLayout,
                    upload(device, b),
                    bLayout,
                    0,
                    d,
                    layout,
                    d,
                    layout,
                    best.algo(),
                    null,
                    0,
                    CUstream.of(device.queue()));
        } finally {
            device.queue().finish();
            List.of(aLayout, bLayout, layout).forEach(CUBLASLT::cublasLtMatrixLayoutDestroy);
            cublasLtMatmulPreferenceDestroy(preference);
            cublasLtMatmulDescDestroy(product);
            cublasLtDestroy(handle);
            CU.cuCtxPopCurrent();
        }

        double[] expected = Reals.product(a, m, k, b);
        float[] actual = BFloat16.toFloats(result.download());
        for (int i = 0; i < actual.length; i++) {
            double exact = 0.5 * expected[i] + bias[i % m];
            assertEquals(exact, actual[i], Math.abs(exact) / 128, "element " + i);
        }
    }

    @OnEveryDevice(CUDA)
    void scalarsMustBeWhereTheirDescriptorSays(Device device) {
        cublasLtHandle_t unused = new cublasLtHandle_t(0);
        cublasLtMatmulDesc_t product = cublasLtMatmulDescCreate(CUBLAS_COMPUTE_32F, CUDA_R_32F);
        cublasLtMatrixLayout_t one = cublasLtMatrixLayoutCreate(CUDA_R_32F, 1, 1, 1);
        CUdeviceptr x = CUdeviceptr.of(device.allocate(float[].class, 1));
        assertRefused(
                () -> cublasLtMatmul(unused, product, x, x, one, x, one, x, x, one, x, one, null, null, 0, null),
                "alpha and beta are on the device",
                "CUBLASLT_POINTER_MODE_HOST");
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
        assertRefused(
                () -> cublasLtMatmul(unused, product, 1, x, one, x, one, 0, x, one, x, one, null, null, 0, null),
                "alpha and beta are values",
                "CUBLASLT_POINTER_MODE_DEVICE");
        assertFails(
                DriverException.class,
                () -> cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, 4L),
                "CUBLAS_STATUS_INVALID_VALUE",
                "another size");
        cublasLtMatrixLayoutDestroy(one);
        cublasLtMatmulDescDestroy(product);
    }

    private static CUdeviceptr upload(Device device, double[] values) {
        return CUdeviceptr.of(device.upload(BFloat16.of(Reals.floats(values))));
    }
}
