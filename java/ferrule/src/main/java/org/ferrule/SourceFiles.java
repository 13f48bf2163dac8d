package org.ferrule;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import org.ferrule.internal.layout.Modules;
import org.jspecify.annotations.Nullable;

/** Where a {@link Source} comes from: its main text for each back end, and the files beside it. */
final class SourceFiles {
    private static final int LIMIT = 64 << 20;

    /** A file with the bytes that were saved. The engine deals with a byte order mark, UTF-16 and line ends. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Text(String name, byte[] bytes) {
        Text(String name, String text) {
            this(name, text.getBytes(StandardCharsets.UTF_8));
        }
    }

    private interface Place {
        /** Returns null if there is nothing of that name. */
        @Nullable
        InputStream open(String name) throws IOException;
    }

    private final String name;
    private final Place place;
    private final Map<Backend, Text> mains = new EnumMap<>(Backend.class);

    private SourceFiles(String name, Place place) {
        this.name = name;
        this.place = place;
    }

    static SourceFiles ofText(String text) {
        SourceFiles files = new SourceFiles("source", name -> null);
        for (Backend backend : Backend.values()) {
            files.mains.put(backend, new Text(files.name + backend.extension, text));
        }
        return files;
    }

    static SourceFiles ofFile(Path path) {
        String name = path.toString().replace(path.getFileSystem().getSeparator(), "/");
        return new SourceFiles(name, filesOf(path.getFileSystem()))
                .readMains("There is no file " + path.toAbsolutePath(), "");
    }

    static SourceFiles ofResource(Class<?> anchor, String name) {
        String folder =
                name.startsWith("/") ? name.substring(1, Math.max(1, name.lastIndexOf('/'))) : anchor.getPackageName();
        String pkg = folder.replace('/', '.');
        Module module = anchor.getModule();
        String advice = !module.isOpen(pkg, SourceFiles.class.getModule())
                        && module.getPackages().contains(pkg)
                ? " " + Modules.advice(module, pkg)
                : "";
        // A reference to a caller-sensitive method would take milliseconds to link.
        return new SourceFiles(name, file -> anchor.getResourceAsStream(file))
                .readMains("Ferrule finds no resource " + name + " beside " + anchor.getName(), advice);
    }

    /** Returns a file of one of the compiler's include folders, if it is there. */
    static @Nullable Text onDisk(String path) {
        return new SourceFiles(path, filesOf(FileSystems.getDefault())).read(path);
    }

    private static Place filesOf(FileSystem system) {
        return name -> {
            Path file = system.getPath(name);
            return Files.isRegularFile(file) ? Files.newInputStream(file) : null;
        };
    }

    String name() {
        return name;
    }

    /** {@code user} is what a message says needs it. */
    Text mainFor(Backend backend, String user) {
        Text main = mains.get(backend);
        if (main != null) {
            return main;
        }
        Text other = mains.values().iterator().next();
        // Without its zeros, the ASCII in UTF-16 reads as it does in any other encoding.
        if (new String(other.bytes, StandardCharsets.ISO_8859_1)
                .replace("\0", "")
                .contains("<ferrule.h>")) {
            return other;
        }
        throw new IllegalArgumentException(user + " needs a " + backend.extension + " source, but there is only "
                + other.name + ". One that includes <ferrule.h> serves both.");
    }

    /** Returns the file that {@code #include "name"} means in {@code from}, if there is one. */
    @Nullable
    Text neighbour(String from, String name) {
        String joined = name.startsWith("/") ? name : from.substring(0, from.lastIndexOf('/') + 1) + name;
        // A jar knows no "..", and a header that is reached in two ways must have one name.
        Deque<String> parts = new ArrayDeque<>();
        for (String part : joined.split("/", -1)) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().matches("\\.\\.|")) {
                parts.removeLast();
            } else if (!part.equals(".")) {
                parts.add(part);
            }
        }
        return read(String.join("/", parts));
    }

    private SourceFiles readMains(String missing, String advice) {
        boolean hasLanguage = name.endsWith(Backend.CUDA.extension) || name.endsWith(Backend.OPENCL.extension);
        for (Backend backend : Backend.values()) {
            Text main = read(name.endsWith(backend.extension) ? name : name + backend.extension);
            if (main != null) {
                mains.put(backend, main);
            }
        }
        // A file with another extension is taken to be in whichever language the device has.
        Text either = mains.isEmpty() ? read(name) : null;
        if (either != null) {
            mains.putAll(Map.of(Backend.CUDA, either, Backend.OPENCL, either));
        }
        if (mains.isEmpty()) {
            throw new IllegalArgumentException(
                    missing + (hasLanguage ? "." : ", with or without .cu or .cl.") + advice);
        }
        return this;
    }

    private @Nullable Text read(String file) {
        try (InputStream in = place.open(file)) {
            if (in == null) {
                return null;
            }
            byte[] bytes = in.readNBytes(LIMIT + 1);
            if (bytes.length > LIMIT) {
                throw new IllegalArgumentException(file + " is larger than the limit of 64 MiB.");
            }
            return new Text(file, bytes);
        } catch (IOException | InvalidPathException e) {
            throw new IllegalArgumentException(file + " cannot be read: " + e, e);
        }
    }
}
