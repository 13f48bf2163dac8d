package org.ferrule.samples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** Repaints a picture in eight colours that k-means finds, and writes {@code k-means.png}. Without a picture, it draws one. */
public final class KMeans {
    /** The sums of the channels of some pixels. */
    record Cluster(long red, long green, long blue, long size) {
        static final Cluster EMPTY = new Cluster(0, 0, 0, 0);

        static Cluster of(int pixel) {
            return new Cluster(pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255, 1);
        }

        Cluster plus(Cluster other) {
            return new Cluster(red + other.red, green + other.green, blue + other.blue, size + other.size);
        }

        int mean() {
            return (int) (0xff000000 | (red / size) << 16 | (green / size) << 8 | (blue / size));
        }
    }

    private KMeans() {}

    public static void main(String[] args) throws IOException {
        System.setProperty("java.awt.headless", "true");
        try (Device device = Device.best()) {
            Picture picture = args.length > 0 ? Picture.read(Path.of(args[0])) : Mandelbrot.draw(device, 1920, 1080);
            int[] pixels = picture.pixels;
            int[] colours = palette(device, pixels, greys(8), 20);
            Parallel.on(device).forEach(pixels.length, i -> pixels[i] = colours[nearest(pixels[i], colours)]);
            picture.write(Path.of("k-means.png"));
        }
    }

    /** In each round, every colour moves to the mean of the pixels that are nearest to it. */
    static int[] palette(Device device, int[] picture, int[] start, int rounds) {
        Parallel gpu = Parallel.on(device);
        int[] colours = start.clone();
        try (DeviceArray<int[]> pixels = device.upload(picture);
                DeviceArray<int[]> labels = device.allocate(int[].class, picture.length)) {
            for (int round = 0; round < rounds; round++) {
                gpu.forEach(picture.length, i -> Work.elements(labels)[i] = nearest(Work.elements(pixels)[i], colours));
                Arrays.setAll(colours, label -> {
                    Cluster cluster = gpu.reduce(
                            picture.length,
                            Cluster.EMPTY,
                            i -> Work.elements(labels)[i] == label
                                    ? Cluster.of(Work.elements(pixels)[i])
                                    : Cluster.EMPTY,
                            Cluster::plus);
                    return cluster.size == 0 ? colours[label] : cluster.mean();
                });
            }
        }
        return colours;
    }

    static int[] greys(int count) {
        int[] greys = new int[count];
        Arrays.setAll(greys, i -> 0xff000000 | (255 * i / (count - 1) * 0x010101));
        return greys;
    }

    static int nearest(int pixel, int[] colours) {
        int best = 0;
        for (int i = 1; i < colours.length; i++) {
            best = distance(pixel, colours[i]) < distance(pixel, colours[best]) ? i : best;
        }
        return best;
    }

    private static int distance(int a, int b) {
        int red = (a >> 16 & 255) - (b >> 16 & 255);
        int green = (a >> 8 & 255) - (b >> 8 & 255);
        int blue = (a & 255) - (b & 255);
        return red * red + green * green + blue * blue;
    }
}
