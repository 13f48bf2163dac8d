package org.ferrule.dropin.jcuda;

import static jcuda.jcublas.JCublas.*;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.jcublas.JCublas;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;

/** Programs for cuBLAS's first API, which has no handle. */
@SuppressWarnings("try")
class JCublasTest {
    @OnEveryDevice(CUDA)
    void lettersAndValuesReachTheirFunctions(Device device) {
        try (Setup cuda = new Setup(device)) {
            cublasInit();
            Pointer a = upload(1, 2, 3, 4);
            Pointer c = upload(1, 1, 1, 1);
            cublasSgemm('t', 'N', 2, 2, 2, 2f, a, 2, a, 2, 1f, c, 2);
            assertArrayEquals(new float[] {11, 23, 23, 51}, download(c, 4));
            assertEquals(30, cublasSdot(4, a, 1, a, 1));
            assertEquals(4, cublasIsamax(4, a, 1));
            cublasStrmm('l', 'u', 'n', 'u', 2, 1, 1f, a, 2, c, 2);
            assertArrayEquals(new float[] {80, 23}, download(c, 2));

            cuComplex[] numbers = {cuComplex.cuCmplx(1, 2)};
            cublasSetVector(1, numbers, 0, 1, c, 1);
            cublasCscal(1, cuComplex.cuCmplx(0, 1), c, 1);
            cublasGetVector(1, c, 1, numbers, 0, 1);
            assertArrayEquals(new float[] {-2, 1}, new float[] {numbers[0].x, numbers[0].y});
            assertEquals(CUBLAS_STATUS_SUCCESS, cublasFree(a));
            assertEquals(CUBLAS_STATUS_SUCCESS, cublasGetError());
            cublasShutdown();
        }
    }

    @OnEveryDevice(CUDA)
    void aFailureIsKeptForCublasGetErrorOrThrown(Device device) {
        try (Setup cuda = new Setup(device)) {
            cublasInit();
            Pointer a = upload(1);
            cublasSgemm('?', 'N', 1, 1, 1, 1f, a, 1, a, 1, 0f, a, 1);
            assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasGetError());
            assertEquals(CUBLAS_STATUS_SUCCESS, cublasGetError());
            JCublas.setExceptionsEnabled(true);
            try {
                assertFails(CudaException.class, () -> cublasAlloc(-1, 4, a), "CUBLAS_STATUS_INVALID_VALUE");
            } finally {
                JCublas.setExceptionsEnabled(false);
                cublasGetError();
                cublasShutdown();
            }
        }
    }

    private static Pointer upload(float... values) {
        Pointer memory = new Pointer();
        cublasAlloc(values.length, Sizeof.FLOAT, memory);
        cublasSetVector(values.length, Sizeof.FLOAT, Pointer.to(values), 1, memory, 1);
        return memory;
    }

    private static float[] download(Pointer memory, int count) {
        float[] values = new float[count];
        cublasGetVector(count, Sizeof.FLOAT, memory, 1, Pointer.to(values), 1);
        return values;
    }
}
