package org.ferrule.cuda.cusparse;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.Backend.OPENCL;
import static org.ferrule.cuda.cusparse.CUSPARSE.*;
import static org.ferrule.cuda.cusparse.cusparseIndexBase_t.CUSPARSE_INDEX_BASE_ZERO;
import static org.ferrule.cuda.cusparse.cusparseIndexType_t.CUSPARSE_INDEX_32I;
import static org.ferrule.cuda.cusparse.cusparseOperation_t.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static org.ferrule.cuda.runtime.cudaDataType.CUDA_R_32F;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.Reals;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class SparseMatrixTest {
    // The matrix [1 0 2; 0 3 0].
    private static final int[] OFFSETS = {0, 2, 3};
    private static final int[] INDICES = {0, 2, 1};
    private static final float[] VALUES = {1, 2, 3};

    @OnEveryDevice(CUDA)
    void randomProductsAgreeWithPlainJava(Device device) {
        Random random = new Random(2);
        for (int round = 0; round < 12; round++) {
            int rows = random.nextInt(1, 300);
            int columns = random.nextInt(1, 300);
            int count = random.nextInt(1, 3000);
            int[] rowIndices = random.ints(count, 0, rows).toArray();
            int[] columnIndices = random.ints(count, 0, columns).toArray();
            double[] values = Reals.random(random, count);
            double[] dense = new double[rows * columns];
            for (int i = 0; i < count; i++) {
                dense[rowIndices[i] + columnIndices[i] * rows] += values[i];
            }
            CommandQueue queue = device.queue();
            try (var floats = SparseMatrix.ofCoordinates(
                            queue, rows, columns, rowIndices, columnIndices, Reals.floats(values));
                    var doubles = SparseMatrix.ofCoordinates(queue, rows, columns, rowIndices, columnIndices, values)) {
                checkProducts(new Reals<>(device, float[].class, 1e-3), floats, dense, random);
                checkProducts(new Reals<>(device, double[].class, 1e-11), doubles, dense, random);
            }
        }
    }

    @OnEveryDevice(CUDA)
    void aMatrixWithoutEntriesOnlyScales(Device device) {
        SparseMatrix<float[]> empty = SparseMatrix.ofCsr(device.queue(), 2, 2, new int[3], new int[0], new float[0]);
        for (int width = 1; width <= 2; width++) {
            DeviceArray<float[]> x = device.upload(new float[] {1, 1, 1, 1}).slice(0, 2L * width);
            DeviceArray<float[]> y = device.upload(new float[] {1, 2, 3, 4});
            empty.multiply(width, 1, x, 2, y.slice(0, 2L * width));
            empty.multiplyTransposed(width, 1, x, 3, y.slice(0, 2L * width));
            assertArrayEquals(width == 1 ? new float[] {6, 12, 3, 4} : new float[] {6, 12, 18, 24}, y.download());
        }
    }

    @OnEveryDevice(CUDA)
    void itKeepsItsArraysAndSeesTheirValuesChange(Device device) {
        DeviceArray<int[]> offsets = device.upload(OFFSETS);
        DeviceArray<int[]> indices = device.upload(INDICES);
        DeviceArray<float[]> values = device.upload(VALUES);
        SparseMatrix<float[]> a = SparseMatrix.ofCsr(device.newQueue(), 2, 3, offsets, indices, values);
        values.upload(new float[] {4, 5, 6});
        offsets.close();
        indices.close();
        values.close();
        // These would get the memory of the closed arrays if it had gone back to the pool.
        IntStream.range(0, 8).forEach(i -> device.upload(new int[] {0, 0, 0}));
        DeviceArray<float[]> x = device.upload(new float[] {1, 10, 100});
        DeviceArray<float[]> y = device.upload(new float[] {Float.NaN, Float.NaN});
        a.multiply(x, y);
        a.close();
        assertArrayEquals(new float[] {504, 60}, y.download());
        assertClosed(() -> a.multiply(x, y), "SparseMatrix");
    }

    @OnEveryDevice(CUDA)
    void slicesAtOddPlacesServe(Device device) {
        DeviceArray<float[]> all = device.upload(new float[] {-1, 1, 10, 100, -1, -1, -1, -1});
        small(device.queue()).multiply(all.slice(1, 4), all.slice(5, 7));
        assertArrayEquals(new float[] {-1, 1, 10, 100, -1, 201, 30, -1}, all.download());
    }

    @OnEveryDevice(CUDA)
    void productsAreCapturedAndRunAtEachReplay(Device device) {
        SparseMatrix<float[]> a = small(device.queue());
        DeviceArray<float[]> x = device.upload(new float[] {1, 1, 1});
        DeviceArray<float[]> y = device.allocate(float[].class, 2);
        DeviceArray<float[]> wide = device.upload(new float[] {1, 1, 1, 2, 2, 2});
        DeviceArray<float[]> sums = device.allocate(float[].class, 4);
        Graph graph = device.queue().capture(() -> {
            a.multiply(x, y);
            a.multiplyTransposed(y, x);
            a.multiply(2, 1, wide, 1, sums);
        });
        assertArrayEquals(new float[2], y.download());
        graph.replay();
        graph.replay(device.newQueue());
        assertArrayEquals(new float[] {15, 81, 30}, x.download());
        assertArrayEquals(new float[] {6, 6, 12, 12}, sums.download());
        a.close();
        assertClosed(graph::replay, "SparseMatrix");
    }

    @OnEveryDevice(CUDA)
    void threadsShareOneMatrix(Device device) {
        SparseMatrix<float[]> a = small(device.queue());
        Threads.run(4, thread -> {
            int width = thread + 1;
            for (int i = 0; i < 100; i++) {
                try (DeviceArray<float[]> x = device.allocate(float[].class, 3L * width);
                        DeviceArray<float[]> y = device.allocate(float[].class, 2L * width)) {
                    x.fill((float) i);
                    a.multiply(width, thread, x, 0, y);
                    assertEquals(3f * i * thread, y.download()[2 * width - 1]);
                }
            }
        });
    }

    @OnEveryDevice(CUDA)
    void wrongOperandsAreRefused(Device device) {
        SparseMatrix<float[]> a = small(device.queue());
        DeviceArray<float[]> three = device.allocate(float[].class, 3);
        DeviceArray<float[]> two = device.allocate(float[].class, 2);
        assertRefused(() -> a.multiply(two, three), "multiply: x has 2 elements, but must have 3.");
        assertRefused(() -> a.multiplyTransposed(three, two), "x has 3 elements, but must have 2.");
        assertRefused(() -> a.multiply(2, 1, three, 0, two), "must have 6, as 3 rows and 2 columns");
        assertRefused(() -> a.multiply(0, 1, three, 0, two), "the width is 0");
        assertRefused(() -> a.multiply(three, three.slice(1, 3)), "y and x overlap");
        try (Device other = Device.open(device.info())) {
            assertRefused(() -> a.multiply(other.allocate(float[].class, 3), two), "another Device");
        }
    }

    @OnEveryDevice
    void arraysOnTheDeviceAreCheckedFirst(Device device) {
        CommandQueue queue = device.queue();
        DeviceArray<int[]> offsets = device.upload(OFFSETS);
        DeviceArray<int[]> indices = device.upload(INDICES);
        DeviceArray<float[]> values = device.upload(VALUES);
        assertRefused(() -> SparseMatrix.ofCsr(queue, 2, 2, offsets, indices, values), "columnIndices[1] is 2");
        assertRefused(() -> SparseMatrix.ofCsr(queue, 2, 3, indices, indices, values), "rowOffsets[2] is 1");
        assertRefused(() -> SparseMatrix.ofCsr(queue, 2, 3, offsets, indices, indices), "floats or doubles");
    }

    @OnEveryDevice(OPENCL)
    void anOpenClQueueIsRefusedAndNothingIsLeft(Device device) {
        assertRefused(() -> small(device.queue()), "has no cuda handle");
        assertEquals(0, device.usage().arrays());
    }

    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void theCFunctionsTakeScalarsOnEitherSide(Device device) {
        SparseMatrix<float[]> owner = small(device.queue());
        cusparseHandle_t handle = owner.handle();
        DeviceArray<float[]> y = device.upload(new float[] {1, 1});
        CUdeviceptr values = CUdeviceptr.of(device.upload(VALUES));
        CUdeviceptr offsets = CUdeviceptr.of(device.upload(OFFSETS));
        CUdeviceptr indices = CUdeviceptr.of(device.upload(INDICES));
        CUdeviceptr workspace = CUdeviceptr.of(device.allocate(byte[].class, 1 << 16));
        cusparseSpMatDescr_t a = cusparseCreateConstCsr(
                2,
                3,
                3,
                offsets,
                indices,
                values,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO,
                CUDA_R_32F);
        cusparseDnVecDescr_t in = cusparseCreateConstDnVec(3, values, CUDA_R_32F);
        cusparseDnVecDescr_t out = cusparseCreateDnVec(2, CUdeviceptr.of(y), CUDA_R_32F);
        assertEquals(values, cusparseConstSpMatGetValues(a));
        CU.cuCtxPushCurrent(CUcontext.of(device));
        try (CommandQueue.Borrow borrow = device.queue().borrow(y)) {
            cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, 1, a, in, 1, out, CUDA_R_32F, 0, workspace);
            cusparseSpMV(
                    handle,
                    CUSPARSE_OPERATION_NON_TRANSPOSE,
                    values,
                    a,
                    in,
                    values.plus(4),
                    out,
                    CUDA_R_32F,
                    0,
                    workspace);
        } finally {
            CU.cuCtxPopCurrent();
        }
        assertArrayEquals(new float[] {23, 20}, y.download());
        assertEquals(cusparsePointerMode_t.CUSPARSE_POINTER_MODE_HOST, cusparseGetPointerMode(handle));
        cusparseDestroyDnVec(in);
        cusparseDestroyDnVec(out);
        cusparseDestroySpMat(a);
        owner.close();
    }

    private static SparseMatrix<float[]> small(CommandQueue queue) {
        return SparseMatrix.ofCsr(queue, 2, 3, OFFSETS, INDICES, VALUES);
    }

    private static <A> void checkProducts(Reals<A> reals, SparseMatrix<A> a, double[] dense, Random random) {
        for (int width : new int[] {1, 2, 33}) {
            double[] x = Reals.random(random, a.columns() * width);
            double[] y = Reals.random(random, a.rows() * width);
            double[] ax = Reals.product(dense, a.rows(), a.columns(), x);
            DeviceArray<A> result = reals.upload(y);
            a.multiply(width, 2, reals.upload(x), -0.5, result);
            reals.assertHolds(
                    IntStream.range(0, y.length)
                            .mapToDouble(i -> 2 * ax[i] - 0.5 * y[i])
                            .toArray(),
                    result);

            DeviceArray<A> back = reals.result(x.length);
            a.multiplyTransposed(width, 1, reals.upload(y), 0, back);
            reals.assertHolds(Reals.product(Reals.transposed(dense, a.rows()), a.columns(), a.rows(), y), back);
        }
    }
}
