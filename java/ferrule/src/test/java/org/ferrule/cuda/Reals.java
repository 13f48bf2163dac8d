package org.ferrule.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;

/** Floats or doubles on a device, and dense matrices in plain Java to check them with. A matrix is stored by columns. */
public record Reals<A>(Device device, Class<A> type, double tolerance) {
    public static List<Reals<?>> of(Device device) {
        return List.of(new Reals<>(device, float[].class, 2e-3), new Reals<>(device, double[].class, 1e-10));
    }

    public DeviceArray<A> upload(double... values) {
        return (type == float[].class ? device.upload(floats(values)) : device.upload(values)).as(type);
    }

    /** Returns an array of NaN, so that whatever a call fails to write shows. */
    public DeviceArray<A> result(int length) {
        return upload(IntStream.range(0, length).mapToDouble(i -> Double.NaN).toArray());
    }

    public double[] download(DeviceArray<A> array) {
        Object values = array.download();
        return values instanceof float[] floats
                ? IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray()
                : (double[]) values;
    }

    public void assertClose(double[] expected, double[] actual) {
        assertArrayEquals(expected, actual, tolerance, type.getSimpleName());
    }

    public void assertHolds(double[] expected, DeviceArray<A> array) {
        assertClose(expected, download(array));
    }

    public static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> floats[i] = (float) values[i]);
        return floats;
    }

    /** Returns numbers between -1 and 1 that a float holds exactly. */
    public static double[] random(Random random, int count) {
        return random.ints(count, -1024, 1025).mapToDouble(i -> i / 1024.0).toArray();
    }

    /** Multiplies a matrix of m rows and k columns with one of k rows. */
    public static double[] product(double[] a, int m, int k, double[] b) {
        double[] c = new double[m * (b.length / k)];
        for (int i = 0; i < c.length; i++) {
            for (int l = 0; l < k; l++) {
                c[i] += a[i % m + l * m] * b[l + i / m * k];
            }
        }
        return c;
    }

    public static double[] transposed(double[] a, int rows) {
        int columns = a.length / rows;
        return IntStream.range(0, a.length)
                .mapToDouble(i -> a[i / columns + i % columns * rows])
                .toArray();
    }

    public static double[] diagonal(double... values) {
        int n = values.length;
        return IntStream.range(0, n * n)
                .mapToDouble(i -> i % n == i / n ? values[i % n] : 0)
                .toArray();
    }
}
