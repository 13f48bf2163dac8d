package org.ferrule.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import org.ferrule.Device;
import org.ferrule.error.FerruleException;
import org.jspecify.annotations.Nullable;

/** {@code demo [PICTURE [OUT.png]]}: blurs a picture on the best device, checks it against plain Java, and prints a profile. */
public final class Demo {
    private Demo() {}

    public static void main(String[] args) {
        System.setProperty("java.awt.headless", "true");
        if (args.length > 2) {
            fail("Usage: demo [PICTURE [OUT.png]]");
        }
        try {
            run(args.length > 0 ? Path.of(args[0]) : null, Path.of(args.length > 1 ? args[1] : "blurred.png"));
        } catch (IOException | FerruleException e) {
            fail(e.getMessage());
        } catch (InvalidPathException e) {
            fail("Java cannot use this file name. Is the locale UTF-8? " + e.getMessage());
        } catch (OutOfMemoryError e) {
            fail("The picture is too large for Java's heap. Raise it, as in JAVA_TOOL_OPTIONS=-Xmx8g.");
        }
    }

    private static void run(@Nullable Path input, Path output) throws IOException {
        Picture given = input == null ? null : Picture.read(input);
        if (input != null && Files.exists(output) && Files.isSameFile(input, output)) {
            throw new IOException(output + " is the picture to blur. Name another file for the result.");
        }
        try (Device device = Device.best()) {
            report("Device", device.info());
            Blur blur = new Blur(device);
            Picture picture = given != null ? given : timed("Render", () -> Mandelbrot.draw(device, 1920, 1080));
            report("Picture", picture.width + " x " + picture.height);
            timed("Compile and blur", () -> blur.apply(picture));
            Picture blurred = timed("Blur, with copies", () -> blur.apply(picture));
            int difference = blurred.differenceFrom(timed("Plain Java", () -> PlainBlur.apply(picture)));
            report("Difference", difference + " of 255");
            if (difference > 1) {
                throw new FerruleException("The device's picture is not the one that plain Java computes.");
            }
            blurred.write(output);
            report("Wrote", output);
            System.out.printf("%nWhere the device's time goes in one blur:%n");
            System.out.println(device.profile(() -> blur.apply(picture)));
        }
    }

    private static <T> T timed(String what, Supplier<T> work) {
        long start = System.nanoTime();
        T result = work.get();
        report(what, String.format(Locale.ROOT, "%.1f ms", (System.nanoTime() - start) / 1e6));
        return result;
    }

    private static void report(String what, Object value) {
        System.out.printf("%-19s%s%n", what, value);
    }

    private static void fail(@Nullable String message) {
        System.err.println(message);
        System.exit(1);
    }
}
