package org.ferrule.samples;

import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;
import org.ferrule.Device;
import org.ferrule.DeviceImage;
import org.ferrule.Grid;
import org.ferrule.ImageFormat;
import org.ferrule.Program;
import org.ferrule.Sampler;
import org.ferrule.Source;

/** Turns a {@link BufferedImage} about its middle, through a sampler. The kernels are in rotate.cu and rotate.cl. */
public final class Rotate {
    private Rotate() {}

    public static void main(String[] args) throws IOException {
        BufferedImage picture = args.length == 3 ? ImageIO.read(new File(args[0])) : null;
        if (picture == null) {
            throw new IllegalArgumentException(
                    "Usage: Rotate PICTURE DEGREES OUT.png, with a picture that Java reads.");
        }
        try (Device device = Device.best()) {
            ImageIO.write(rotate(device, picture, Double.parseDouble(args[1])), "png", new File(args[2]));
        }
    }

    static BufferedImage rotate(Device device, BufferedImage picture, double degrees) {
        int width = picture.getWidth();
        int height = picture.getHeight();
        // Four bytes a pixel, and multiplied by alpha, so that they can be blended. Their order is no matter here.
        BufferedImage result = new BufferedImage(width, height, BufferedImage.TYPE_4BYTE_ABGR_PRE);
        Graphics2D graphics = result.createGraphics();
        graphics.drawImage(picture, 0, 0, null);
        graphics.dispose();
        byte[] pixels = ((DataBufferByte) result.getRaster().getDataBuffer()).getData();

        try (Program program = device.compile(Source.resource(Rotate.class, "rotate"));
                DeviceImage<byte[]> in = device.allocateImage(ImageFormat.normalizedBytes(4), width, height);
                DeviceImage<byte[]> out = device.allocateImage(ImageFormat.normalizedBytes(4), width, height)) {
            in.upload(pixels);
            DeviceImage.Sampled blended = in.sampled(Sampler.linear().withEdge(Sampler.Edge.ZERO));
            float angle = (float) Math.toRadians(degrees);
            program.kernel("turn").launch(Grid.covering(width, height), blended, out, angle, width, height);
            out.download(pixels);
        }
        return result;
    }
}
