package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.samples.NBody.Body;
import org.ferrule.testing.Compiles;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class KernelSamplesTest {
    @OnEveryDevice
    void theBodiesMoveAsInPlainJava(Device device) {
        Body[] start = NBody.cloud(300);
        Body[] end = NBody.simulate(device, start, 20);
        assertTrue(PlainNBody.difference(start, end) > 0.1);
        assertEquals(0, PlainNBody.difference(end, PlainNBody.simulate(start, 20)), 1e-5);
    }

    @OnEveryDevice
    void conjugateGradientsFindTheVectorThatWasMultiplied(Device device) {
        int n = 100;
        float[] matrix = new float[n * n];
        float[] expected = new float[n];
        float[] b = new float[n];
        for (int i = 0; i < matrix.length; i++) {
            matrix[i] = 1f / (1 + Math.abs(i / n - i % n));
            expected[i % n] = i % n % 7 - 3;
            b[i / n] += matrix[i] * expected[i % n];
        }
        assertArrayEquals(expected, ConjugateGradients.solve(device, matrix, b, 1e-5f), 1e-3f);
        assertArrayEquals(new float[] {3}, ConjugateGradients.solve(device, new float[] {2}, new float[] {6}, 0));
    }

    @OnEveryDevice
    void aSecondJvmCompilesNothing(Device device, @TempDir Path folder) throws Exception {
        Jvm jvm = Compiles.logged(NBody.class, device, folder);
        assertTrue(Compiles.countIn(jvm.run()) > 0);
        Jvm.Result second = jvm.run();
        assertEquals(0, Compiles.countIn(second));
        assertContains(second.out(), "1000 bodies differ from plain Java's by at most 0.0000");
    }

    @OnEveryDevice
    void aPictureIsTurnedClockwise(Device device) {
        BufferedImage picture = new BufferedImage(4, 4, BufferedImage.TYPE_INT_RGB);
        picture.setRGB(1, 0, 0x204080);
        BufferedImage turned = Rotate.rotate(device, picture, 90);
        assertEquals(0xff204080, turned.getRGB(3, 1));
        assertEquals(0xff000000, turned.getRGB(1, 1));
    }

    @OnEveryDevice
    void eachNumberIsStreamedOnceHoweverTheBatchesFall(Device device) {
        for (int length : new int[] {0, 1, 1000, 4000, 10_001}) {
            float[] data = new float[length];
            for (int i = 0; i < length; i++) {
                data[i] = i / 5000f;
            }
            Streaming.soften(device, data, 1000);
            for (int i = 0; i < length; i++) {
                assertEquals(Math.tanh(i / 5000f), data[i], 1e-5);
            }
        }
        assertEquals(0, device.usage().arrays());
    }
}
