package org.ferrule.samples;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float4;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Relax;
import org.ferrule.parallel.Work;

/**
 * A Gaussian blur in Java, on a device: along the rows, then along the columns. Between the passes a pixel is its blue, green
 * and red, each times alpha, and then alpha. That keeps what is transparent from bleeding its colour.
 */
final class Blur {
    static final int RADIUS = 12;
    private static final float[] WEIGHTS = weights();

    private final Device device;
    private final Parallel gpu;

    Blur(Device device) {
        this.device = device;
        this.gpu = Parallel.on(device, Relax.ROUNDING);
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
        int width = picture.width;
        int height = picture.height;
        int[] pixels = picture.pixels;
        int[] blurred = new int[pixels.length];
        try (DeviceArray<Float4[]> sums = device.allocateUninitialized(Float4[].class, pixels.length)) {
            gpu.forEach(width, height, (x, y) -> Work.elements(sums)[y * width + x] = alongRow(pixels, x, y, width));
            gpu.forEach(
                    pixels.length,
                    i -> blurred[i] = alongColumn(Work.elements(sums), i % width, i / width, width, height));
        }
        return new Picture(width, height, blurred);
    }

    private static Float4 alongRow(int[] pixels, int x, int y, int width) {
        Float4 sum = new Float4(0, 0, 0, 0);
        for (int step = -RADIUS; step <= RADIUS; step++) {
            int pixel = pixels[y * width + clamp(x + step, width)];
            Float4 colour = new Float4(pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255, 1);
            sum = plus(sum, WEIGHTS[step + RADIUS] * (pixel >>> 24), colour);
        }
        return sum;
    }

    private static int alongColumn(Float4[] sums, int x, int y, int width, int height) {
        Float4 sum = new Float4(0, 0, 0, 0);
        for (int step = -RADIUS; step <= RADIUS; step++) {
            sum = plus(sum, WEIGHTS[step + RADIUS], sums[clamp(y + step, height) * width + x]);
        }
        float scale = sum.w() > 0 ? 1 / sum.w() : 0;
        return Math.round(sum.w()) << 24
                | Math.round(sum.z() * scale) << 16
                | Math.round(sum.y() * scale) << 8
                | Math.round(sum.x() * scale);
    }

    private static Float4 plus(Float4 a, float factor, Float4 b) {
        return new Float4(
                a.x() + factor * b.x(), a.y() + factor * b.y(), a.z() + factor * b.z(), a.w() + factor * b.w());
    }

    private static int clamp(int index, int length) {
        return Math.min(Math.max(index, 0), length - 1);
    }
}
