package org.ferrule.cuda.cublas;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.cublas.CUBLAS.*;
import static org.ferrule.cuda.cublas.cublasComputeType_t.*;
import static org.ferrule.cuda.cublas.cublasDiagType_t.CUBLAS_DIAG_NON_UNIT;
import static org.ferrule.cuda.cublas.cublasFillMode_t.CUBLAS_FILL_MODE_LOWER;
import static org.ferrule.cuda.cublas.cublasGemmAlgo_t.CUBLAS_GEMM_DEFAULT;
import static org.ferrule.cuda.cublas.cublasOperation_t.*;
import static org.ferrule.cuda.cublas.cublasPointerMode_t.CUBLAS_POINTER_MODE_DEVICE;
import static org.ferrule.cuda.cublas.cublasSideMode_t.CUBLAS_SIDE_LEFT;
import static org.ferrule.cuda.runtime.cudaDataType.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Double2;
import org.ferrule.Float2;
import org.ferrule.Half;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.error.DriverException;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** The numbers are small integers, so that every precision is exact. */
class BlasTest {
    private static final int M = 24;
    private static final int N = 16;
    private static final int K = 8;
    private static final int OP_N = CUBLAS_OP_N;

    private final Random random = new Random(1);
    private final double[] a = numbers(M * K);
    private final double[] b = numbers(K * N);
    private final double[] c = numbers(M * N);

    @OnEveryDevice(CUDA)
    void levelOne(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<float[]> x = device.upload(new float[] {3, 9, -4, 9});
        DeviceArray<float[]> y = device.upload(new float[] {1, 2});
        assertEquals(5, blas.snrm2(2, x, 2));
        assertEquals(-5, blas.sdot(2, x, 2, y, 1));
        assertEquals(2, blas.isamax(2, x, 2));
        blas.saxpy(2, 10, x, 2, y, 1);
        assertArrayEquals(new float[] {31, -38}, y.download());

        DeviceArray<double[]> u = device.upload(a);
        blas.dscal(a.length, 3, u, 1);
        assertEquals(3 * Arrays.stream(a).map(Math::abs).sum(), blas.dasum(a.length, u, 1));
        assertEquals(9 * Arrays.stream(a).map(it -> it * it).sum(), blas.ddot(a.length, u, 1, u, 1));
        double[] cosine = {0};
        double[] sine = {0};
        blas.drotg(new double[] {3}, new double[] {4}, cosine, sine);
        assertArrayEquals(new double[] {0.6, 0.8}, new double[] {cosine[0], sine[0]}, 1e-15);
    }

    @OnEveryDevice(CUDA)
    void levelTwo(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        double[] x = Arrays.copyOf(b, K);
        double[] y = Arrays.copyOf(c, M);
        DeviceArray<double[]> wide = device.upload(y);
        DeviceArray<float[]> narrow = device.upload(floats(y));
        blas.dgemv(OP_N, M, K, 2, device.upload(a), M, device.upload(x), 1, 3, wide, 1);
        blas.sgemv(OP_N, M, K, 2, device.upload(floats(a)), M, device.upload(floats(x)), 1, 3, narrow, 1);
        assertArrayEquals(product(2, a, x, 3, y, 1), wide.download(), 0);
        assertArrayEquals(floats(product(2, a, x, 3, y, 1)), narrow.download(), 0);

        DeviceArray<float[]> outer = device.allocate(float[].class, 4);
        blas.sger(2, 2, 1, device.upload(new float[] {1, 2}), 1, device.upload(new float[] {3, 4}), 1, outer, 2);
        assertArrayEquals(new float[] {3, 6, 4, 8}, outer.download());
    }

    @OnEveryDevice(CUDA)
    void levelThree(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<double[]> wide = device.upload(c);
        DeviceArray<float[]> narrow = device.upload(floats(c));
        blas.dgemm(OP_N, OP_N, M, N, K, 2, device.upload(a), M, device.upload(b), K, 3, wide, M);
        blas.sgemm(OP_N, OP_N, M, N, K, 2, device.upload(floats(a)), M, device.upload(floats(b)), K, 3, narrow, M);
        assertArrayEquals(product(2, a, b, 3, c, N), wide.download(), 0);
        assertArrayEquals(floats(product(2, a, b, 3, c, N)), narrow.download(), 0);

        DeviceArray<double[]> right = device.upload(new double[] {2, 9});
        DeviceArray<double[]> lower = device.upload(new double[] {2, 1, 0, 4});
        blas.dtrsm(CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, OP_N, CUBLAS_DIAG_NON_UNIT, 2, 1, 1, lower, 2, right, 2);
        assertArrayEquals(new double[] {1, 2}, right.download());
    }

    @OnEveryDevice(CUDA)
    void batchesAsListsAndByStrides(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        double[] other = numbers(M * K);
        float[] expected = floats(join(product(1, a, b, 0, c, N), product(1, other, b, 0, c, N)));
        DeviceArray<float[]> left = device.upload(floats(join(a, other)));
        DeviceArray<float[]> right = device.upload(floats(b));
        DeviceArray<float[]> out = device.allocate(float[].class, 2 * M * N);
        blas.sgemmStridedBatched(OP_N, OP_N, M, N, K, 1, left, M, M * K, right, K, 0, 0, out, M, M * N, 2);
        assertArrayEquals(expected, out.download(), 0);
        out.fill(0f);
        blas.sgemmBatched(OP_N, OP_N, M, N, K, 1, halves(left), M, List.of(right, right), K, 0, halves(out), M, 2);
        assertArrayEquals(expected, out.download(), 0);
    }

    @OnEveryDevice(CUDA)
    void halvesWithScalarsOfEitherPrecision(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<short[]> left = device.upload(Half.of(floats(a)));
        DeviceArray<short[]> right = device.upload(Half.of(floats(b)));
        for (int compute : new int[] {CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_32F}) {
            DeviceArray<short[]> out = device.upload(Half.of(floats(c)));
            blas.gemmEx(
                    OP_N,
                    OP_N,
                    M,
                    N,
                    K,
                    0.5,
                    left,
                    CUDA_R_16F,
                    M,
                    right,
                    CUDA_R_16F,
                    K,
                    2,
                    out,
                    CUDA_R_16F,
                    M,
                    compute,
                    CUBLAS_GEMM_DEFAULT);
            assertArrayEquals(floats(product(0.5, a, b, 2, c, N)), Half.toFloats(out.download()), 0);
        }
        DeviceArray<short[]> x = device.upload(Half.of(new float[] {3, 4}));
        assertEquals(5, blas.nrm2Ex(2, x, CUDA_R_16F, 1, CUDA_R_16F, CUDA_R_32F));
    }

    @OnEveryDevice(CUDA)
    void complexNumbersAreRecords(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<Float2[]> x = device.upload(new Float2[] {new Float2(1, 2), new Float2(3, -1)});
        blas.cscal(2, new Float2(0, 1), x, 1);
        assertArrayEquals(new Float2[] {new Float2(-2, 1), new Float2(1, 3)}, x.download());
        assertEquals(new Float2(-5, 2), blas.cdotu(2, x, 1, x, 1));
        DeviceArray<Double2[]> z = device.upload(new double[] {1, 2}).as(Double2[].class);
        blas.scalEx(1, new Double2(2, 1), CUDA_C_64F, z, CUDA_C_64F, 1, CUDA_C_64F);
        assertEquals(new Double2(-25, 0), blas.zdotu(1, z, 1, z, 1));
    }

    @OnEveryDevice(CUDA)
    void scalarsMayLieOnEitherSideWhateverThePointerMode(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<float[]> x = device.upload(new float[] {3, 4});
        DeviceArray<float[]> norm = device.allocate(float[].class, 1);
        blas.snrm2(2, x, 1, norm);
        blas.sscal(2, norm, x, 1);
        cublasSetPointerMode(blas.handle(), CUBLAS_POINTER_MODE_DEVICE);
        blas.sscal(2, 2, x, 1);
        assertArrayEquals(new float[] {30, 40}, x.download());
        assertEquals(CUBLAS_POINTER_MODE_DEVICE, cublasGetPointerMode(blas.handle()));
    }

    @OnEveryDevice(CUDA)
    void aCallStandsInTheOrderOfItsArraysAndHoldsThem(Device device) {
        CommandQueue slow = device.newQueue();
        CublasHandle blas = CublasHandle.on(device.newQueue());
        DeviceArray<float[]> x = device.allocate(float[].class, 1);
        DeviceArray<float[]> y = device.allocate(float[].class, 1);
        blas.saxpy(1, 1, x, 1, y, 1);
        Kernels.slowCopy(
                Kernels.common(device), slow, device.upload(new float[] {7}).as(int[].class), x.as(int[].class));
        CUcontext left = CompletableFuture.supplyAsync(
                        () -> {
                            blas.saxpy(1, 3, x, 1, y, 1);
                            return CU.cuCtxGetCurrent();
                        },
                        work -> new Thread(work).start())
                .join();
        x.close();
        device.allocate(float[].class, 1).fill(-1f);
        assertArrayEquals(new float[] {21}, y.download());
        assertNull(left);
    }

    @OnEveryDevice(CUDA)
    void mistakesAreRefused(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<float[]> x = device.allocate(float[].class, 6);
        assertRefused(() -> blas.sscal(4, 1, x, 2), "sscal: x has 6 elements, but the call reaches 7.");
        assertRefused(() -> blas.sgemm(CUBLAS_OP_T, OP_N, 3, 1, 2, 1, x, 3, x, 2, 0, x, 3), "A has 6", "reaches 8");
        assertRefused(() -> blas.scalEx(1, 1, CUDA_R_32F, x, CUDA_R_16F, 1, CUDA_R_32F), "float[6]", "short[]");
        assertRefused(() -> blas.scalEx(1, new Double2(1, 1), CUDA_R_32F, x, CUDA_R_32F, 1, CUDA_R_32F), "cannot hold");
        assertRefused(
                () -> blas.sgemmBatched(OP_N, OP_N, 1, 1, 1, 1, List.of(x), 1, List.of(x), 1, 0, List.of(x), 1, 2),
                "1 arrays");
        assertFails(
                DriverException.class,
                () -> blas.sgemv(OP_N, 2, 2, 1, x, 1, x, 1, 0, x, 1),
                "CUBLAS_STATUS_INVALID_VALUE");
        CublasHandle orphan;
        try (Device other = Device.open(device.info())) {
            assertRefused(() -> blas.sscal(1, 1, other.allocate(float[].class, 1), 1), "another Device");
            orphan = CublasHandle.on(other.queue());
        }
        assertClosed(() -> orphan.sscal(1, 1, x, 1), "CublasHandle");
        x.close();
        assertClosed(() -> blas.sscal(1, 1, x, 1), "DeviceArray");
    }

    @OnEveryDevice(Backend.OPENCL)
    void anOpenClQueueIsRefused(Device device) {
        assertRefused(() -> CublasHandle.on(device.queue()), "has no cuda handle");
    }

    @OnEveryDevice(CUDA)
    void theCFormCopiesMatricesAndLogs(Device device) {
        DeviceArray<float[]> memory = device.allocate(float[].class, 4);
        device.queue().finish();
        StringBuilder log = new StringBuilder();
        CU.cuCtxPushCurrent(CUcontext.of(device));
        cublasHandle_t handle = cublasCreate();
        try {
            CUdeviceptr x = CUdeviceptr.of(memory);
            cublasSetMatrix(2, 2, Float.BYTES, new float[] {1, 2, 0, 3, 4}, 3, x, 2);
            cublasLoggerConfigure(1, 0, 0, null);
            cublasSetLoggerCallback(log::append);
            cublasSscal(handle, 4, 2, x, 1);
            float[] back = {9, 9, 9, 9, 9, 9, 9};
            cublasGetVector(4, Float.BYTES, x, 1, back, 2);
            assertArrayEquals(new float[] {2, 9, 4, 9, 6, 9, 8}, back);
            assertRefused(() -> cublasGetVector(4, Float.BYTES, x, 1, new float[6], 2), "24 bytes", "28");
            assertContains(log.toString(), "cublasSscal");
        } finally {
            cublasSetLoggerCallback(null);
            cublasLoggerConfigure(0, 0, 0, null);
            cublasDestroy(handle);
            CU.cuCtxPopCurrent();
        }
    }

    private double[] numbers(int count) {
        return random.ints(count, -3, 4).asDoubleStream().toArray();
    }

    /** The left matrix has M rows and K columns. */
    private static double[] product(
            double alpha, double[] left, double[] right, double beta, double[] old, int columns) {
        return IntStream.range(0, M * columns)
                .mapToDouble(at -> beta * old[at]
                        + alpha
                                * IntStream.range(0, K)
                                        .mapToDouble(i -> left[i * M + at % M] * right[at / M * K + i])
                                        .sum())
                .toArray();
    }

    private static double[] join(double[] first, double[] second) {
        return DoubleStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }

    private static List<DeviceArray<float[]>> halves(DeviceArray<float[]> array) {
        return List.of(array.slice(0, array.length() / 2), array.slice(array.length() / 2, array.length()));
    }

    private static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> floats[i] = (float) values[i]);
        return floats;
    }
}
