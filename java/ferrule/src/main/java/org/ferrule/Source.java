package org.ferrule;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.layout.Declarations;
import org.jspecify.annotations.Nullable;

/**
 * The text of some kernels, with what the compiler needs besides. It is immutable: each method returns a changed copy.
 *
 * <p>A file or resource is read when the source is made. Its name may leave out the extension, and a device then takes
 * the {@code .cu} or the {@code .cl} file, as its back end needs. One file that includes {@code <ferrule.h>} serves both. The compiler gets a file's own bytes, except that
 * UTF-16 with a byte order mark is converted to UTF-8. All files together can have 64 MiB.
 *
 * <p>{@code #include} finds each {@link #header}, then neighbouring files and resources, then the folders of {@code -I}
 * options. Last come {@code <ferrule.h>}, with which one text serves both back ends, and small versions of the standard headers.
 */
public final class Source {
    private final SourceFiles files;
    private final Map<String, String> defines;
    private final List<String> options;
    private final Map<String, String> headers;
    private final List<String> instances;
    private final List<Class<?>> records;

    private Source(SourceFiles files) {
        this(files, Map.of(), List.of(), Map.of(), List.of(), List.of());
    }

    private Source(
            SourceFiles files,
            Map<String, String> defines,
            List<String> options,
            Map<String, String> headers,
            List<String> instances,
            List<Class<?>> records) {
        this.files = files;
        this.defines = defines;
        this.options = options;
        this.headers = headers;
        this.instances = instances;
        this.records = records;
    }

    /** Returns a source with this text, in the language of the device that will compile it. */
    public static Source of(String text) {
        return new Source(SourceFiles.ofText(Objects.requireNonNull(text, "text")));
    }

    /**
     * Reads a file.
     *
     * @throws IllegalArgumentException if it is missing or cannot be read
     */
    public static Source file(Path path) {
        return new Source(SourceFiles.ofFile(Objects.requireNonNull(path, "path")));
    }

    /**
     * Reads a resource, named as for {@link Class#getResource}. A named module must open its package to
     * {@code org.ferrule}.
     *
     * @throws IllegalArgumentException if it is missing or cannot be read
     */
    public static Source resource(Class<?> anchor, String name) {
        Objects.requireNonNull(anchor, "anchor");
        return new Source(SourceFiles.ofResource(anchor, Objects.requireNonNull(name, "name")));
    }

    /**
     * Defines a macro, in place of any earlier one of that name. A number keeps its exact value and type, a boolean
     * becomes 1 or 0, and a string is one line of source text, such as {@code "float4"}.
     */
    public Source define(String name, Object value) {
        Map<String, String> changed = new LinkedHashMap<>(defines);
        changed.put(Macros.name(name), Macros.value(name, value));
        return new Source(files, changed, options, headers, instances, records);
    }

    /** Adds an option for the compiler, such as {@code -cl-fast-relaxed-math} or {@code --use_fast_math}. */
    public Source option(String option) {
        return new Source(
                files, defines, plus(options, Objects.requireNonNull(option, "option")), headers, instances, records);
    }

    /** Adds a text that {@code #include "name"} finds, before any file or resource of that name. */
    public Source header(String name, String text) {
        Map<String, String> changed = new HashMap<>(headers);
        changed.put(Objects.requireNonNull(name, "name"), Objects.requireNonNull(text, "text"));
        return new Source(files, defines, options, changed, instances, records);
    }

    /** Asks CUDA for an instance of a template kernel, such as {@code reduce<float>}, which becomes its name. */
    public Source instantiate(String kernel) {
        return new Source(
                files, defines, options, headers, plus(instances, Objects.requireNonNull(kernel, "kernel")), records);
    }

    /**
     * Declares a record, and those that it holds, as structs of the same names, before the text.
     *
     * @throws IllegalArgumentException if it cannot be a struct, naming the field
     */
    public Source declare(Class<? extends Record> record) {
        List<Class<?>> all = plus(records, Objects.requireNonNull(record, "record"));
        Declarations.of(all, Backend.OPENCL);
        return new Source(files, defines, options, headers, instances, all);
    }

    /**
     * Compiles CUDA source ahead of time, with NVRTC and no GPU. {@link Device#load} takes the result, and then needs no NVRTC.
     * Launches are checked as they are for a compiled source. Every later version of Ferrule can load the bytes.
     *
     * @param architectures such as {@code sm_90} for the GPUs of that generation, or {@code compute_80} for PTX, which the driver
     *     of any later GPU compiles
     * @throws org.ferrule.error.CompileException if the compiler refuses the source
     * @throws org.ferrule.error.UnavailableException if NVRTC is not installed
     * @throws IllegalArgumentException if NVRTC does not have an architecture, listing those that it has
     */
    public byte[] precompile(String... architectures) {
        return precompile(architectures, List.of());
    }

    @Override
    public String toString() {
        return "Source " + files.name();
    }

    Program compile(Device device, long handle) {
        SourceFiles.Text main =
                files.mainFor(device.info().backend(), device.info().id());
        long program =
                NativeProgram.compile(handle, forEngine(main, device.info().backend()), this::include);
        return new Program(device, main.name(), program, records, null);
    }

    /** The binary also stores the words {@code saved}. */
    byte[] precompile(String[] architectures, List<String> saved) {
        String[] distinct = List.of(Objects.requireNonNull(architectures, "architectures")).stream()
                .distinct()
                .toArray(String[]::new);
        if (distinct.length == 0) {
            throw new IllegalArgumentException("precompile needs at least one architecture, such as sm_90.");
        }
        Library.load();
        long source = forEngine(files.mainFor(Backend.CUDA, "precompile"), Backend.CUDA);
        return NativeProgram.precompile(source, this::include, distinct, saved.toArray(new String[0]));
    }

    private long forEngine(SourceFiles.Text main, Backend backend) {
        List<String> macros = new ArrayList<>();
        for (Map.Entry<String, String> define : defines.entrySet()) {
            macros.addAll(List.of(define.getKey(), define.getValue()));
        }
        return NativeProgram.source(
                main.name(),
                main.bytes(),
                macros.toArray(new String[0]),
                Declarations.of(records, backend),
                options.toArray(new String[0]),
                instances.toArray(new String[0]));
    }

    private byte @Nullable [][] include(String from, String name) {
        SourceFiles.Text found;
        if (from.isEmpty()) {
            found = SourceFiles.onDisk(name);
        } else {
            String header = headers.get(name);
            found = header != null ? new SourceFiles.Text(name, header) : files.neighbour(from, name);
        }
        return found == null ? null : new byte[][] {found.name().getBytes(StandardCharsets.UTF_8), found.bytes()};
    }

    private static <T> List<T> plus(List<T> list, T last) {
        List<T> longer = new ArrayList<>(list);
        longer.add(last);
        return longer;
    }
}
