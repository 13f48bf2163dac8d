package org.ferrule.samples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.samples.NBody.Body;
import org.ferrule.testing.OnEveryDevice;

class JavaKernelSamplesTest {
    @OnEveryDevice
    void theMandelbrotSetIsThatOfTheJvm(Device device) {
        int[] expected = IntStream.range(0, 150 * 90)
                .map(i -> Mandelbrot.colour(i % 150, i / 150, 150, 90))
                .toArray();
        assertArrayEquals(expected, Mandelbrot.draw(device, 150, 90).pixels);
        assertEquals(0xff000000, expected[45 * 150 + 90]);
        assertTrue(IntStream.of(expected).distinct().count() > 30);
    }

    @OnEveryDevice
    void theBodiesHaveTheBitsOfTheJvm(Device device) {
        Body[] start = NBody.cloud(200);
        Body[] end = JavaNBody.simulate(device, start, 11);
        assertArrayEquals(JavaNBody.simulateOnJvm(start, 11), end);
        assertEquals(0, PlainNBody.difference(end, PlainNBody.simulate(start, 11)), 1e-5);
    }

    @OnEveryDevice
    void theTiledProductIsRightWhereTilesOverhang(Device device) {
        int n = 37;
        float[] a = new float[n * n];
        float[] b = new float[n * n];
        float[] expected = new float[n * n];
        for (int i = 0; i < a.length; i++) {
            a[i] = i % 11 - 4;
            b[i] = i % 7 * 0.3f;
        }
        for (int i = 0; i < a.length * n; i++) {
            expected[i / n] += a[i / n / n * n + i % n] * b[i % n * n + i / n % n];
        }
        assertArrayEquals(expected, TiledProduct.multiply(device, a, b, n));
    }
}
