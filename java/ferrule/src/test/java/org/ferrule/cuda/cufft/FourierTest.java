package org.ferrule.cuda.cufft;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.cufft.cufftType.*;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Double2;
import org.ferrule.Float2;
import org.ferrule.testing.OnEveryDevice;

/** Complex numbers are pairs in a flat array here. */
class FourierTest {
    private static final int[][] SIZES = {{15}, {16}, {6, 10}, {4, 7}};

    @OnEveryDevice(CUDA)
    void complexTransformsMatchTheDefinition(Device device) {
        for (int[] sizes : SIZES) {
            int count = count(sizes);
            double[] data = new Random(count).doubles(2L * count).toArray();
            double[] expected = transform(data, sizes, sizes[sizes.length - 1]);

            DeviceArray<double[]> wide = device.upload(data);
            CufftPlan plan = CufftPlan.on(device.newQueue(), CUFFT_Z2Z, sizes);
            plan.forward(wide.as(Double2[].class), wide.as(Double2[].class));
            assertArrayEquals(expected, wide.download(), 1e-11);
            plan.inverse(wide.as(Double2[].class), wide.as(Double2[].class));
            assertArrayEquals(Arrays.stream(data).map(x -> x * count).toArray(), wide.download(), 1e-11);

            DeviceArray<Float2[]> spectrum = device.allocate(Float2[].class, count);
            CufftPlan.on(device.queue(), CUFFT_C2C, sizes)
                    .forward(device.upload(floats(data)).as(Float2[].class), spectrum);
            assertArrayEquals(floats(expected), spectrum.as(float[].class).download(), 1e-4f);
        }
    }

    @OnEveryDevice(CUDA)
    void realTransformsMatchTheDefinition(Device device) {
        for (int[] sizes : SIZES) {
            int count = count(sizes);
            double[] data = new Random(count).doubles(count).toArray();
            double[] scaled = Arrays.stream(data).map(x -> x * count).toArray();
            double[] pairs = IntStream.range(0, 2 * count)
                    .mapToDouble(i -> i % 2 == 0 ? data[i / 2] : 0)
                    .toArray();
            double[] expected = transform(pairs, sizes, sizes[sizes.length - 1] / 2 + 1);

            DeviceArray<double[]> wide = device.upload(data);
            DeviceArray<Double2[]> wideSpectrum = device.allocate(Double2[].class, expected.length / 2);
            CufftPlan.on(device.queue(), CUFFT_D2Z, sizes).forward(wide, wideSpectrum);
            assertArrayEquals(expected, wideSpectrum.as(double[].class).download(), 1e-11);
            CufftPlan.on(device.newQueue(), CUFFT_Z2D, sizes).inverse(wideSpectrum, wide);
            assertArrayEquals(scaled, wide.download(), 1e-11);

            DeviceArray<float[]> narrow = device.upload(floats(data));
            DeviceArray<Float2[]> spectrum = device.allocate(Float2[].class, expected.length / 2);
            CufftPlan.on(device.queue(), CUFFT_R2C, sizes).forward(narrow, spectrum);
            assertArrayEquals(floats(expected), spectrum.as(float[].class).download(), 1e-4f);
            CufftPlan.on(device.queue(), CUFFT_C2R, sizes).inverse(spectrum, narrow);
            assertArrayEquals(floats(scaled), narrow.download(), 1e-4f);
        }
    }

    @OnEveryDevice(CUDA)
    void aBatchIsTransformedAndItsSizeChecked(Device device) {
        CufftPlan plan = CufftPlan.batched(device.queue(), CUFFT_R2C, 2, 4);
        DeviceArray<float[]> data = device.upload(new float[] {1, 1, 1, 1, 1, -1, 1, -1});
        DeviceArray<Float2[]> spectrum = device.allocate(Float2[].class, 6);
        plan.forward(data, spectrum);
        assertArrayEquals(
                new float[] {4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0},
                spectrum.as(float[].class).download(),
                0);
        assertRefused(() -> plan.forward(data, spectrum.slice(0, 5)), "spectrum has 5 elements", "reaches 6");
        assertRefused(() -> plan.forward(spectrum, spectrum), "data is a", "float[]");
        assertRefused(() -> plan.forward(spectrum.as(float[].class), spectrum), "overlap");
        assertRefused(() -> plan.inverse(spectrum, data), "CUFFT_R2C", "Call forward");
        assertRefused(() -> CufftPlan.on(device.queue(), CUFFT_C2C, 4, 0), "[4, 0]");
    }

    private static int count(int[] sizes) {
        return Arrays.stream(sizes).reduce(1, Math::multiplyExact);
    }

    /** Returns the first so many columns of the spectrum. */
    private static double[] transform(double[] data, int[] sizes, int kept) {
        int columns = sizes[sizes.length - 1];
        int rows = count(sizes) / columns;
        double[] spectrum = new double[2 * rows * kept];
        for (int to = 0; to < rows * kept; to++) {
            for (int from = 0; from < rows * columns; from++) {
                int alongRows = (to / kept) * (from / columns);
                double turns = (double) alongRows / rows + (double) (to % kept) * (from % columns) / columns;
                double cosine = Math.cos(2 * Math.PI * turns);
                double sine = -Math.sin(2 * Math.PI * turns);
                spectrum[2 * to] += data[2 * from] * cosine - data[2 * from + 1] * sine;
                spectrum[2 * to + 1] += data[2 * from] * sine + data[2 * from + 1] * cosine;
            }
        }
        return spectrum;
    }

    private static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> floats[i] = (float) values[i]);
        return floats;
    }
}
