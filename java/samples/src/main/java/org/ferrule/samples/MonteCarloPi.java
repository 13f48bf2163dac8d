package org.ferrule.samples;

import static org.ferrule.cuda.curand.curandRngType.CURAND_RNG_PSEUDO_DEFAULT;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.cuda.curand.CurandGenerator;

/** cuRAND throws points into a square, and a kernel of our own counts those within its quarter circle. */
public final class MonteCarloPi {
    private static final Source COUNT = Source.of("""
            __global__ void count(const float2* points, int n, int* hits) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                int inBlock = __syncthreads_count(i < n && hypotf(points[i].x, points[i].y) <= 1);
                if (threadIdx.x == 0) atomicAdd(hits, inBlock);
            }""");

    private MonteCarloPi() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            System.out.println(estimate(device, 100_000_000, 1));
        }
    }

    static double estimate(Device device, int n, long seed) {
        try (CurandGenerator random = CurandGenerator.on(device.queue(), CURAND_RNG_PSEUDO_DEFAULT);
                DeviceArray<float[]> points = device.allocateUninitialized(float[].class, 2L * n);
                DeviceArray<int[]> hits = device.allocate(int[].class, 1)) {
            random.seed(seed).uniform(points);
            device.compile(COUNT).kernel("count").launch(Grid.covering(n), points, n, hits);
            return 4.0 * hits.download()[0] / n;
        }
    }
}
