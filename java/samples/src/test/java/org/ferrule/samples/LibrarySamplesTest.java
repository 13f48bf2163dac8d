package org.ferrule.samples;

import static org.ferrule.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Map;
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

    @OnEveryDevice(CUDA)
    void aHeatedPlateMeetsItsEquationsAndIsWarmestInTheMiddle(Device device) {
        int side = 99;
        double[] heat = new double[side * side];
        Arrays.fill(heat, 1e-4);
        double[] temperatures = Poisson.solve(device, side, heat, 1e-12);
        assertEquals(0, Poisson.largestError(side, heat, temperatures), 1e-11);
        // This is the middle of the unit square's exact solution, from its Fourier series.
        assertEquals(0.0736714, temperatures[heat.length / 2], 1e-5);
    }

    @OnEveryDevice(CUDA)
    void eachSolverMultipliesBack(Device device) {
        Map<String, Double> errors = Solvers.errors(device, 60);
        assertEquals(6, errors.size());
        errors.forEach((job, error) -> assertEquals(0, error, 1e-11, job));
    }
}
