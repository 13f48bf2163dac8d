package org.ferrule.samples;

/** The same blur in plain Java on one thread, to check the device against. */
final class PlainBlur {
    private PlainBlur() {}

    static Picture apply(Picture picture) {
        int width = picture.width;
        int height = picture.height;
        float[] weights = Blur.weights();
        float[] alpha = channel(picture, 24, weights);
        int[] pixels = new int[width * height];
        for (int shift = 0; shift < 32; shift += 8) {
            float[] sums = shift == 24 ? alpha : channel(picture, shift, weights);
            for (int i = 0; i < pixels.length; i++) {
                float level = shift == 24 ? sums[i] : alpha[i] > 0 ? sums[i] / alpha[i] : 0;
                pixels[i] |= Math.round(level) << shift;
            }
        }
        return new Picture(width, height, pixels);
    }

    /** Blurs one channel. A colour is weighted by its alpha, so that what is transparent does not bleed. */
    private static float[] channel(Picture picture, int shift, float[] weights) {
        int width = picture.width;
        int height = picture.height;
        float[] levels = new float[width * height];
        for (int i = 0; i < levels.length; i++) {
            int pixel = picture.pixels[i];
            levels[i] = (float) (pixel >>> 24) * (shift == 24 ? 1 : (pixel >> shift) & 255);
        }
        return pass(pass(levels, width, height, weights, true), width, height, weights, false);
    }

    private static float[] pass(float[] levels, int width, int height, float[] weights, boolean alongRows) {
        float[] sums = new float[levels.length];
        for (int y = 0; y < height; y++) {
            for (int tap = 0; tap < weights.length; tap++) {
                int step = tap - Blur.RADIUS;
                int row = (alongRows ? y : clamp(y + step, height)) * width;
                for (int x = 0; x < width; x++) {
                    sums[y * width + x] += weights[tap] * levels[row + (alongRows ? clamp(x + step, width) : x)];
                }
            }
        }
        return sums;
    }

    private static int clamp(int index, int length) {
        return Math.max(0, Math.min(index, length - 1));
    }
}
