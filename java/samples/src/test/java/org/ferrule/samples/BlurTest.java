package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlurTest {
    @OnEveryDevice
    void picturesOfOddSizesWithAlphaMatchPlainJava(Device device) {
        Blur blur = new Blur(device);
        for (int[] size : new int[][] {{1, 1}, {1, 300}, {257, 3}, {131, 77}}) {
            int[] pixels = new Random(size[0]).ints((long) size[0] * size[1]).toArray();
            Arrays.fill(pixels, 0, pixels.length / 2, 0x00ff0000);
            Picture picture = new Picture(size[0], size[1], pixels);
            assertTrue(blur.apply(picture).differenceFrom(PlainBlur.apply(picture)) <= 1);
        }
    }

    @Test
    void plainJavaSpreadsAPointAsABellAndKeepsItsColour() {
        int[] pixels = new int[61];
        pixels[30] = 0xff123456;
        int[] blurred = PlainBlur.apply(new Picture(61, 1, pixels)).pixels;
        // The density of a normal distribution with a deviation of 4, at 0 and at 4, times 255.
        assertEquals(0x19123456, blurred[30]);
        assertEquals(0x0f123456, blurred[34]);
        assertEquals(0, blurred[43]);
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_BYTE_GRAY, BufferedImage.TYPE_USHORT_GRAY})
    void greyKeepsItsLevel(int type, @TempDir Path folder) throws IOException {
        BufferedImage image = new BufferedImage(1, 1, type);
        image.getRaster().setSample(0, 0, 0, type == BufferedImage.TYPE_BYTE_GRAY ? 0x40 : 0x4040);
        assertArrayEquals(new int[] {0xff404040}, Picture.read(save(image, folder, "png")).pixels);
    }

    @ParameterizedTest
    @CsvSource({"13,gif", "13,png", "6,png", "5,bmp", "12,png", "2,tif"})
    void coloursSurviveEveryLosslessFormat(int type, String format, @TempDir Path folder) throws IOException {
        BufferedImage image = new BufferedImage(3, 1, type);
        image.setRGB(0, 0, 3, 1, new int[] {0xffffffff, 0x80336699, 0xff000000}, 0, 3);
        assertArrayEquals(image.getRGB(0, 0, 3, 1, null, 0, 3), Picture.read(save(image, folder, format)).pixels);
    }

    /** The stored rows are 1 2 3 and 4 5 6. */
    @ParameterizedTest
    @CsvSource({
        "1,3,123456",
        "2,3,321654",
        "3,3,654321",
        "4,3,456123",
        "5,2,142536",
        "6,2,415263",
        "7,2,635241",
        "8,2,362514"
    })
    void aCamerasOrientationIsApplied(short code, int width, String expected, @TempDir Path folder) throws IOException {
        ByteBuffer jpeg = ByteBuffer.allocate(40)
                .putInt(0xFFD8FFE1)
                .putShort((short) 36)
                .put("Exif\0\0II*\0".getBytes(StandardCharsets.US_ASCII));
        jpeg.order(ByteOrder.LITTLE_ENDIAN)
                .putInt(8)
                .putShort((short) 1)
                .putInt(0x00030112)
                .putInt(1)
                .putShort(code);
        Path file = Files.write(folder.resolve("photo.jpg"), jpeg.array());
        Picture upright = Orientation.upright(new Picture(3, 2, "123456".chars().toArray()), file);
        assertEquals(width, upright.width);
        assertArrayEquals(expected.chars().toArray(), upright.pixels);
    }

    @OnEveryDevice
    void theDemoBlursAPhotograph(Device device, @TempDir Path folder) throws Exception {
        Path photo = folder.resolve("my photo.jpg");
        Mandelbrot.draw(device, 321, 200).write(photo);
        Path out = folder.resolve("out.png");
        String report = Jvm.running(Demo.class)
                .variable("FERRULE_DEVICE", device.info().id())
                .output(photo.toString(), out.toString());
        assertContains(report, device.info().toString(), "321 x 200", "forEach at Blur.java:", "download");
        assertTrue(Picture.read(out).differenceFrom(PlainBlur.apply(Picture.read(photo))) <= 1);
        assertTrue(Picture.read(out).differenceFrom(Picture.read(photo)) > 50);
    }

    @Test
    void aBadFileGetsOneLineAndAFailure(@TempDir Path folder) throws Exception {
        Path good = save(new BufferedImage(50, 50, BufferedImage.TYPE_INT_RGB), folder, "png");
        Path cut = Files.write(folder.resolve("cut.png"), Arrays.copyOf(Files.readAllBytes(good), 45));
        Path text = Files.writeString(folder.resolve("text.jpg"), "no picture");
        for (Path bad : List.of(folder.resolve("missing.jpg"), folder, cut, text, good)) {
            Jvm.Result result = Jvm.running(Demo.class).run(bad.toString(), good.toString());
            assertEquals(1, result.status());
            assertEquals(1, (result.out() + result.err()).lines().count(), result::toString);
            assertContains(result.err(), bad.toString());
        }
    }

    private static Path save(BufferedImage image, Path folder, String format) throws IOException {
        Path file = folder.resolve("picture." + format);
        assertTrue(ImageIO.write(image, format, file.toFile()));
        return file;
    }
}
