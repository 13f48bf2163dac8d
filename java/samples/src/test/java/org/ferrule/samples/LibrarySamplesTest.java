package org.ferrule.samples;

import static org.ferrule.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;

class LibrarySamplesTest {
    @OnEveryDevice(CUDA)
    void aLayerMultipliesAndClips(Device device) {
        float[] result = MatrixProduct.layer(device, new float[] {1, 3, -2, 4}, new float[] {1, 1, 2, 0}, 2, 2, 2);
        assertArrayEquals(new float[] {0, 7, 2, 6}, result);
    }

    @OnEveryDevice(CUDA)
    void piIsWithinFiveDeviations(Device device) {
        assertEquals(Math.PI, MonteCarloPi.estimate(device, 10_000_000, 1), 0.0026);
    }

    @OnEveryDevice(CUDA)
    void aConvolutionMatchesItsSums(Device device) {
        float[] result = Convolution.convolve(device, new float[] {1, 2, 3, 5}, new float[] {2, -1});
        assertArrayEquals(new float[] {2, 3, 4, 7, -5}, result, 1e-5f);
    }
}
