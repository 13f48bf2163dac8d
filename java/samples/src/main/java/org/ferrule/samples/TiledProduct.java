package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.parallel.JavaKernel;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** A product of square matrices in Java, in which each group of work items shares tiles of both factors in local memory. */
public final class TiledProduct {
    private static final int LARGEST_TILE = 16;

    private TiledProduct() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            float[] product = multiply(device, new float[] {1, 2, 3, 4}, new float[] {5, 6, 7, 8}, 2);
            System.out.println(Arrays.toString(product)); // [19.0, 22.0, 43.0, 50.0]
        }
    }

    /** The matrices have {@code n} rows, which lie one after the other. */
    static float[] multiply(Device device, float[] left, float[] right, int n) {
        Kernel kernel = Parallel.on(device).compile(TiledProduct.class).kernel("product");
        int tile = Math.min(LARGEST_TILE, (int) Math.sqrt(kernel.maxGroupSize()));
        try (DeviceArray<float[]> a = device.upload(left);
                DeviceArray<float[]> b = device.upload(right);
                DeviceArray<float[]> c = device.allocate(float[].class, left.length)) {
            kernel.launch(Grid.covering(n, n).inGroupsOf(tile, tile), a, b, c, n);
            return c.download();
        }
    }

    /** A work item beyond the matrix still helps to load the tiles, and must reach every barrier. */
    @JavaKernel
    static void product(float[] a, float[] b, float[] c, int n) {
        float[] tileOfA = Work.local(float[].class, LARGEST_TILE * LARGEST_TILE);
        float[] tileOfB = Work.local(float[].class, LARGEST_TILE * LARGEST_TILE);
        int tile = Work.groupSize(0);
        int x = Work.localId(0);
        int y = Work.localId(1);
        int column = Work.globalId(0);
        int row = Work.globalId(1);
        float sum = 0;
        for (int start = 0; start < n; start += tile) {
            tileOfA[y * tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
            tileOfB[y * tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
            Work.barrier();
            for (int k = 0; k < tile; k++) {
                sum += tileOfA[y * tile + k] * tileOfB[k * tile + x];
            }
            Work.barrier();
        }
        if (row < n && column < n) {
            c[row * n + column] = sum;
        }
    }
}
