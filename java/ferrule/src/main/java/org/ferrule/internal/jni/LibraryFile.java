package org.ferrule.internal.jni;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.ferrule.error.UnavailableException;

/** Gets the native library out of the jar and into the process. */
final class LibraryFile {
    private static final String FOLDER = "/org/ferrule/internal/natives/";

    private static final String FOLDER_PROPERTY = "ferrule.tmpdir";
    private static final String FOLDER_PREFIX = "ferrule-";
    /** A copy of the library that is younger than this is not deleted, since another process may be about to load it. */
    private static final Duration LOADED_WITHIN = Duration.ofMinutes(1);

    private static final List<String> PLATFORMS =
            List.of("linux-x86_64", "linux-aarch64", "macos-x86_64", "macos-aarch64", "windows-x86_64");

    private LibraryFile() {}

    /**
     * Each load has a fresh private folder, so JVMs and class loaders never meet, and no leftover is ever loaded. A
     * folder may be read-only or mounted {@code noexec}, which shows only by trying it. Returns the folder that served.
     */
    static String load() {
        String name = System.mapLibraryName("ferrule");
        byte[] library = read(platform(System.getProperty("os.name", ""), System.getProperty("os.arch", "")), name);
        StringBuilder report = new StringBuilder("Ferrule's native library could not be loaded. Tried:");
        for (String folder : folders()) {
            try {
                loadFrom(privateFolderIn(Path.of(folder)).resolve(name), library);
                return folder;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
                report.append("\n  ").append(folder).append(": ").append(e);
            }
        }
        throw new UnavailableException(
                report + "\nName a folder that is writable and allows execution in -D" + FOLDER_PROPERTY + ".");
    }

    /** {@code createTempDirectory} fails for any folder once {@code java.io.tmpdir} has a letter that the locale lacks. */
    private static Path privateFolderIn(Path parent) throws IOException {
        Path folder = parent.resolve(FOLDER_PREFIX + Long.toHexString(new SecureRandom().nextLong()));
        return parent.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? Files.createDirectory(
                        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
                : Files.createDirectory(folder);
    }

    static String platform(String osName, String osArch) {
        String os =
                osName.toLowerCase(Locale.ROOT).replaceFirst("^mac.*", "macos").replaceFirst("^windows.*", "windows");
        String arch = switch (osArch.toLowerCase(Locale.ROOT)) {
            case "amd64", "x86_64", "x64" -> "x86_64";
            case "arm64", "aarch64" -> "aarch64";
            default -> osArch;
        };
        return os + "-" + arch;
    }

    private static byte[] read(String platform, String name) {
        try (InputStream in = LibraryFile.class.getResourceAsStream(FOLDER + platform + "/" + name)) {
            if (in == null) {
                throw new UnavailableException("This jar has no native library for " + platform + ". It has: "
                        + String.join(
                                ", ",
                                PLATFORMS.stream().filter(LibraryFile::isPacked).toList())
                        + ". Build Ferrule on this platform with ./dev install.");
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UnavailableException("Ferrule's native library could not be read from its jar: " + e, e);
        }
    }

    private static boolean isPacked(String platform) {
        return Stream.of("libferrule.so", "libferrule.dylib", "ferrule.dll")
                .anyMatch(name -> LibraryFile.class.getResource(FOLDER + platform + "/" + name) != null);
    }

    private static List<String> folders() {
        return Stream.of(
                        System.getProperty(FOLDER_PROPERTY),
                        System.getProperty("java.io.tmpdir"),
                        System.getenv("XDG_RUNTIME_DIR"),
                        System.getProperty("user.home"),
                        System.getProperty("user.dir"))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    @SuppressWarnings("restricted")
    private static void loadFrom(Path file, byte[] library) throws IOException {
        File copy = file.toAbsolutePath().toFile();
        try {
            Files.write(file, library);
            System.load(copy.getPath());
        } finally {
            // Windows cannot delete a library that is loaded.
            if ((copy.exists() && !copy.delete()) || !copy.getParentFile().delete()) {
                Library.LOG.log(System.Logger.Level.DEBUG, "{0} is left for a later process to delete.", copy);
                deleteLeftovers(copy, Instant.now().minus(LOADED_WITHIN));
            }
        }
    }

    /** Deletes the copies that earlier processes made beside this one's. The system refuses those that are in use. */
    static void deleteLeftovers(File own, Instant before) {
        File[] folders = own.getParentFile()
                .getParentFile()
                .listFiles((parent, name) -> name.matches(FOLDER_PREFIX + "[0-9a-f]{1,16}"));
        for (File folder : folders == null ? new File[0] : folders) {
            if (Files.isDirectory(folder.toPath(), LinkOption.NOFOLLOW_LINKS)
                    && folder.lastModified() < before.toEpochMilli()
                    && new File(folder, own.getName()).delete()
                    && folder.delete()) {
                Library.LOG.log(System.Logger.Level.DEBUG, "Deleted the leftover {0}.", folder);
            }
        }
    }
}
