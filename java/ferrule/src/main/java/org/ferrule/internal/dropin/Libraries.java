package org.ferrule.internal.dropin;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Finds a program's own native libraries by the rules of JOCL's and JCuda's {@code LibUtils}. The drop-ins have none. */
public final class Libraries {
    private Libraries() {}

    /** Returns {@code linux}, {@code apple}, {@code windows}, {@code sun} or {@code unknown}. */
    public static String system() {
        String name = System.getProperty("os.name", "").toLowerCase(Locale.ROOT).replaceFirst("^mac", "apple");
        return name.matches("(linux|apple|windows|sun).*")
                ? name.replaceFirst("^(linux|apple|windows|sun).*", "$1")
                : "unknown";
    }

    /** Returns {@code x86_64}, {@code aarch64} or {@code unknown}, since Ferrule runs on no others. */
    public static String processor() {
        return switch (System.getProperty("os.arch", "")) {
            case "amd64", "x86_64" -> "x86_64";
            case "arm64", "aarch64" -> "aarch64";
            default -> "unknown";
        };
    }

    /** Loads a library from the library path, or else from the resources in {@code /lib}, after those that it needs. */
    @SuppressWarnings("restricted")
    public static void load(Class<?> owner, String name, String... needed) {
        try {
            System.loadLibrary(name);
        } catch (UnsatisfiedLinkError notOnPath) {
            try {
                File folder = Files.createTempDirectory("ferrule-").toFile();
                folder.deleteOnExit();
                for (String other : needed) {
                    System.load(unpack(owner, "/lib/" + system() + "/" + processor() + "/", other, folder));
                }
                System.load(unpack(owner, "/lib/", name, folder));
            } catch (IOException e) {
                throw (UnsatisfiedLinkError)
                        new UnsatisfiedLinkError(notOnPath.getMessage() + ". " + e.getMessage()).initCause(e);
            }
        }
    }

    private static String unpack(Class<?> owner, String from, String name, File to) throws IOException {
        String file = System.mapLibraryName(name);
        try (InputStream in = owner.getResourceAsStream(from + file)) {
            if (in == null) {
                throw new IOException("There is no resource " + from + file + ".");
            }
            Path copy = to.toPath().resolve(file);
            Files.copy(in, copy);
            copy.toFile().deleteOnExit();
            return copy.toString();
        }
    }
}
