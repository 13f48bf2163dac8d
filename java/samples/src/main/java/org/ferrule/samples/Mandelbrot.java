package org.ferrule.samples;

import java.io.IOException;
import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.parallel.Parallel;

/** Draws the Mandelbrot set into {@code mandelbrot.png}. The JVM would draw the same picture, pixel for pixel. */
public final class Mandelbrot {
    private static final int MOST_STEPS = 255;

    private record Complex(float re, float im) {
        Complex squaredPlus(Complex other) {
            return new Complex(re * re - im * im + other.re, 2 * re * im + other.im);
        }

        float norm() {
            return re * re + im * im;
        }
    }

    private Mandelbrot() {}

    public static void main(String[] args) throws IOException {
        System.setProperty("java.awt.headless", "true");
        try (Device device = Device.best()) {
            draw(device, 1920, 1080).write(Path.of(args.length > 0 ? args[0] : "mandelbrot.png"));
        }
    }

    static Picture draw(Device device, int width, int height) {
        int[] pixels = new int[width * height];
        Parallel.on(device).forEach(width, height, (x, y) -> pixels[y * width + x] = colour(x, y, width, height));
        return new Picture(width, height, pixels);
    }

    static int colour(int x, int y, int width, int height) {
        float scale = 2.4f / height;
        Complex point = new Complex((x - width * 0.65f) * scale, (y - height * 0.5f) * scale);
        Complex z = point;
        int steps = 0;
        while (steps < MOST_STEPS && z.norm() < 4) {
            z = z.squaredPlus(point);
            steps++;
        }
        int level = steps == MOST_STEPS ? 0 : Math.round(255 * (float) Math.sqrt(steps / (float) MOST_STEPS));
        return 0xff000000 | level << 16 | level << 8 | Math.min(255, 2 * level);
    }
}
