package org.ferrule.samples;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Pixels as a kernel takes them: one ARGB int each, row by row. The messages of its exceptions are one line. */
final class Picture {
    final int width;
    final int height;
    final int[] pixels;

    Picture(int width, int height, int[] pixels) {
        this.width = width;
        this.height = height;
        this.pixels = pixels;
    }

    static Picture read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IOException(
                    file + (Files.isDirectory(file) ? " is a folder, not a picture." : " does not exist."));
        }
        BufferedImage image;
        try {
            image = ImageIO.read(file.toFile());
        } catch (IOException | RuntimeException e) {
            // Some of ImageIO's readers throw unchecked exceptions on damaged files.
            throw new IOException(file + " cannot be read as a picture: " + e.getMessage(), e);
        }
        if (image == null) {
            throw new IOException(file + " is not a picture that Java reads: PNG, JPEG, GIF, BMP or TIFF.");
        }
        int width = image.getWidth();
        int height = image.getHeight();
        boolean isGrey = image.getColorModel().getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        int[] pixels = isGrey ? greys(image) : image.getRGB(0, 0, width, height, null, 0, width);
        return Orientation.upright(new Picture(width, height, pixels), file);
    }

    /** Writes the format that the file's name ends in. Nothing is replaced unless the picture could be encoded. */
    void write(Path file) throws IOException {
        boolean isOpaque = Arrays.stream(pixels).allMatch(pixel -> pixel >>> 24 == 255);
        BufferedImage image =
                new BufferedImage(width, height, isOpaque ? BufferedImage.TYPE_INT_RGB : BufferedImage.TYPE_INT_ARGB);
        image.setRGB(0, 0, width, height, pixels, 0, width);
        String name = file.toString();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (!ImageIO.write(image, name.substring(name.lastIndexOf('.') + 1), bytes)) {
            throw new IOException(file + " names no format that holds this picture. End it in .png.");
        }
        try {
            Files.write(file, bytes.toByteArray());
        } catch (IOException e) {
            throw new IOException(file + " cannot be written: " + e, e);
        }
    }

    /** Returns the largest difference in any channel of any pixel, from 0 to 255. */
    int differenceFrom(Picture other) {
        int largest = 0;
        for (int i = 0; i < pixels.length; i++) {
            for (int shift = 0; shift < 32; shift += 8) {
                largest =
                        Math.max(largest, Math.abs(((pixels[i] >> shift) & 255) - ((other.pixels[i] >> shift) & 255)));
            }
        }
        return largest;
    }

    /** {@code getRGB} takes grey for linear light and brightens it, though files hold it as it is displayed. */
    private static int[] greys(BufferedImage image) {
        ColorModel model = image.getColorModel();
        Raster raster = image.getRaster();
        int width = image.getWidth();
        int[] pixels = new int[width * image.getHeight()];
        float[] parts = new float[model.getNumComponents()];
        Object pixel = null;
        for (int i = 0; i < pixels.length; i++) {
            pixel = raster.getDataElements(i % width, i / width, pixel);
            model.getNormalizedComponents(pixel, parts, 0);
            pixels[i] = ((model.hasAlpha() ? level(parts[1]) : 255) << 24) | (level(parts[0]) * 0x010101);
        }
        return pixels;
    }

    private static int level(float part) {
        return Math.max(0, Math.min(255, Math.round(part * 255)));
    }
}
