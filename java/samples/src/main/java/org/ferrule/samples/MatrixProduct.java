package org.ferrule.samples;

import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.cuda.cublas.CublasHandle;

/** A layer of a neural network: cuBLAS multiplies, and a kernel of our own clips what is negative. */
public final class MatrixProduct {
    private static final Source CLIP = Source.of("""
            __global__ void clip(float* x, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) x[i] = fmaxf(x[i], 0);
            }""");

    private MatrixProduct() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            float[] weights = {1, 3, -2, 4};
            System.out.println(Arrays.toString(layer(device, weights, new float[] {1, 1, 2, 0}, 2, 2, 2)));
        }
    }

    /** The weights have m rows and k columns, the inputs k and n, and both are stored by columns. */
    static float[] layer(Device device, float[] weights, float[] inputs, int m, int n, int k) {
        try (CublasHandle blas = CublasHandle.on(device.queue());
                DeviceArray<float[]> a = device.upload(weights);
                DeviceArray<float[]> b = device.upload(inputs);
                DeviceArray<float[]> c = device.allocate(float[].class, (long) m * n)) {
            blas.sgemm(CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, 1f, a, m, b, k, 0f, c, m);
            device.compile(CLIP).kernel("clip").launch(Grid.covering(c.length()), c, c.length());
            return c.download();
        }
    }
}
