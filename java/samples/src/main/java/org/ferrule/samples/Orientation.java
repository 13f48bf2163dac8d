package org.ferrule.samples;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Turns a photograph upright. A camera stores it as its sensor lay, with an Exif tag that ImageIO ignores. */
final class Orientation {
    private static final short JPEG = (short) 0xFFD8;
    private static final short APP1 = (short) 0xFFE1;
    private static final int EXIF = 0x45786966;
    private static final short TAG = 0x0112;
    private static final int UPRIGHT = 1;

    private Orientation() {}

    static Picture upright(Picture stored, Path file) throws IOException {
        int code;
        try (InputStream in = Files.newInputStream(file)) {
            code = codeIn(ByteBuffer.wrap(in.readNBytes(1 << 18)));
        } catch (IndexOutOfBoundsException e) {
            // The tag is damaged, but the pixels were read.
            code = UPRIGHT;
        }
        if (code <= UPRIGHT || code > 8) {
            return stored;
        }
        boolean swapped = code >= 5;
        boolean mirrorX = code == 2 || code == 3 || code == 7 || code == 8;
        boolean mirrorY = code == 3 || code == 4 || code == 6 || code == 7;
        int[] pixels = new int[stored.pixels.length];
        for (int i = 0; i < pixels.length; i++) {
            int x = mirrorX ? stored.width - 1 - i % stored.width : i % stored.width;
            int y = mirrorY ? stored.height - 1 - i / stored.width : i / stored.width;
            pixels[swapped ? x * stored.height + y : y * stored.width + x] = stored.pixels[i];
        }
        return swapped
                ? new Picture(stored.height, stored.width, pixels)
                : new Picture(stored.width, stored.height, pixels);
    }

    private static int codeIn(ByteBuffer file) {
        // The segments of metadata come first, each with its marker and its length.
        for (int at = 2;
                file.getShort(0) == JPEG && (file.getChar(at) & 0xFFF0) == 0xFFE0;
                at += 2 + file.getChar(at + 2)) {
            if (file.getShort(at) == APP1 && file.getInt(at + 4) == EXIF) {
                ByteBuffer tiff = file.slice(at + 10, file.limit() - at - 10);
                tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
                int directory = tiff.getInt(4);
                for (int i = 0; i < tiff.getChar(directory); i++) {
                    if (tiff.getShort(directory + 2 + 12 * i) == TAG) {
                        return tiff.getChar(directory + 10 + 12 * i);
                    }
                }
            }
        }
        return UPRIGHT;
    }
}
