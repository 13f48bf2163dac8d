package org.ferrule.samples;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;

/** A Gaussian blur on a device: along the rows, then along the columns. The kernels are in blur.cl. */
final class Blur {
    static final int RADIUS = 12;

    private final Device device;
    private final Program program;
    private final DeviceArray<float[]> weights;

    Blur(Device device) {
        this.device = device;
        this.program = device.compile(Source.resource(Blur.class, "blur").define("RADIUS", RADIUS));
        this.weights = device.upload(weights());
    }

    /** Returns the bell curve from {@code -RADIUS} to {@code RADIUS}, with a sum of 1. */
    static float[] weights() {
        float[] weights = new float[2 * RADIUS + 1];
        float sum = 0;
        for (int i = 0; i < weights.length; i++) {
            double deviations = 3.0 * (i - RADIUS) / RADIUS;
            weights[i] = (float) Math.exp(-deviations * deviations / 2);
            sum += weights[i];
        }
        for (int i = 0; i < weights.length; i++) {
            weights[i] /= sum;
        }
        return weights;
    }

    Picture apply(Picture picture) {
        Grid grid = Grid.covering(picture.width, picture.height);
        try (DeviceArray<int[]> pixels = device.upload(picture.pixels);
                DeviceArray<float[]> sums = device.allocateUninitialized(float[].class, 4 * pixels.length())) {
            program.kernel("blur_rows").launch(grid, pixels, sums, weights, picture.width, picture.height);
            program.kernel("blur_columns").launch(grid, sums, pixels, weights, picture.width, picture.height);
            return new Picture(picture.width, picture.height, pixels.download());
        }
    }

    /** Draws a Julia set, for whoever has no photograph at hand. */
    Picture render(int width, int height) {
        try (DeviceArray<int[]> pixels = device.allocateUninitialized(int[].class, (long) width * height)) {
            program.kernel("render").launch(Grid.covering(width, height), pixels, width, height);
            return new Picture(width, height, pixels.download());
        }
    }
}
