package org.ferrule;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.interop.TranslatedKernel;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.kernel.KernelClass;
import org.ferrule.internal.layout.Description;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** Kernels that were compiled together. It is one module on the device, so its global variables exist once. */
public final class Program implements AutoCloseable {
    final Resource resource;
    /** The records whose structs the source got from {@link Source#declare}. */
    final List<Class<?>> declared;

    private final Device device;
    private final String log;
    /** The bytes that the program was loaded from, if it was not compiled. */
    private final byte @Nullable [] loaded;

    private final Map<String, Kernel> kernels = new ConcurrentHashMap<>();
    private final Map<String, DeviceArray<byte[]>> variables = new ConcurrentHashMap<>();
    private final Set<List<Object>> checked = ConcurrentHashMap.newKeySet();

    // These change only before the program is handed out.
    private volatile String name;
    private volatile List<String> kernelNames;
    /** The kernels of a program that was written in Java. */
    private volatile Map<String, TranslatedKernel> translated = Map.of();
    /** What a binary stores about those. */
    private volatile List<String> saved = List.of();

    Program(Device device, String name, long handle, List<Class<?>> declared, byte @Nullable [] loaded) {
        this.loaded = loaded;
        this.declared = declared;
        this.device = device;
        this.name = name;
        this.log = NativeProgram.log(handle);
        this.kernelNames = List.of(NativeProgram.kernelNames(handle));
        this.resource = Resource.of(this, handle, NativeProgram::free, device.resource, Resource.Kind.PROGRAM);
    }

    /** Returns the device that this program runs on. */
    public Device device() {
        return device;
    }

    /**
     * Returns the kernel with one of the {@link #kernelNames}. Asking again gives the same object, and is cheap.
     *
     * @throws IllegalArgumentException if there is none, listing those that there are
     */
    public Kernel kernel(String name) {
        Objects.requireNonNull(name, "name");
        TranslatedKernel java = translated.get(name);
        if (java == null && !translated.isEmpty()) {
            throw new IllegalArgumentException(
                    "No kernel \"" + name + "\" in " + this + ". It has: " + String.join(", ", kernelNames) + ".");
        }
        return java == null ? kernel(name, name, "", null) : kernel(name, java.symbol(), name, java);
    }

    /**
     * Returns an object whose methods launch this program's kernels.
     *
     * <p>Each abstract method returns {@code void}, has its kernel's name or a {@link KernelName}, and takes a
     * {@link Grid}, or a {@link CommandQueue} and a Grid, and then the kernel's arguments.
     *
     * @throws IllegalArgumentException if a method has no kernel, or types that its kernel does not take
     */
    public <T> T bind(Class<T> type) {
        Objects.requireNonNull(type, "type");
        // A generated binding writes the arguments as they come, but a Java kernel's are rearranged first.
        return translated.isEmpty() ? Binding.of(this, type) : Binding.of(this, type, false);
    }

    /**
     * Returns a view of a CUDA program's {@code __constant__} or {@code __device__} variable, by its plain name. A
     * single value is an array of one. Work on it is ordered with every launch of this program's kernels, and it is
     * closed with the program. The first call for a name and type waits for the device's pending work.
     *
     * @param type such as {@code float[].class}, which is checked against the source. Bytes pass for any type.
     * @throws IllegalArgumentException if there is no such variable, or it has another type
     */
    public <A> DeviceArray<A> variable(String name, Class<A> type) {
        Objects.requireNonNull(name, "name");
        Layout layout = Layouts.ofArray(type, device.info().backend());
        return resource.with(this, program -> {
            List<Object> typed = List.of(name, layout);
            if (type != byte[].class && !checked.contains(typed)) {
                Description.checkVariable(program, name, layout);
            }
            DeviceArray<byte[]> bytes =
                    variables.computeIfAbsent(name, key -> bytesOf(NativeProgram.variable(program, key)));
            if (!checked.contains(typed)) {
                // Launches before the first call were not counted as work on it.
                awaitPending();
                checked.add(typed);
            }
            return bytes.as(type);
        });
    }

    /**
     * Returns bytes from which {@link Device#load} makes the same program without compiling, on a device of the same kind: a CUDA
     * GPU of the same generation, or the same OpenCL device with the same driver. They hold the code, the signatures and the layouts
     * of the structs, but not the source. Every later version of Ferrule can load them.
     *
     * <p>Finding the layouts runs the compiler a few times for each struct. A program that was loaded returns its own bytes.
     */
    public byte[] binary() {
        return resource.with(
                this,
                program ->
                        loaded != null ? loaded.clone() : NativeProgram.binary(program, saved.toArray(new String[0])));
    }

    /** Returns the kernels' names, sorted. A C++ kernel's is its plain one, such as {@code image::blur}. */
    public List<String> kernelNames() {
        return kernelNames;
    }

    /**
     * Returns what the compiler wrote, such as warnings. It is often empty, and some drivers write nothing for a source that
     * they have in a cache of their own.
     */
    public String log() {
        return log;
    }

    /** Closes this program and its kernels. Launches that are pending still run. Closing twice does nothing. */
    @Override
    public void close() {
        resource.close();
    }

    @Override
    public String toString() {
        return "Program " + name + " on " + device.info().id();
    }

    String name() {
        return name;
    }

    /** The last three are the compiled kernel's name, its title for the engine, and what it was translated from. */
    Kernel kernel(String name, String symbol, String title, @Nullable TranslatedKernel java) {
        return resource.with(
                this,
                program -> kernels.computeIfAbsent(
                        name, key -> new Kernel(this, key, NativeProgram.kernel(program, symbol, title), java)));
    }

    /** Has this program show translated kernels instead of its compiled ones. */
    Program showing(String title, Map<String, TranslatedKernel> shown, List<String> words) {
        saved = words;
        name = title;
        translated = Map.copyOf(shown);
        kernelNames = shown.keySet().stream().sorted().toList();
        return this;
    }

    /** The caller holds a use of the device, whose handle is {@code handle}. */
    static Program load(Device device, long handle, byte[] binary) {
        Program program = new Program(device, "binary", NativeProgram.load(handle, binary), List.of(), binary);
        try {
            String[] words = program.resource.with(program, NativeProgram::javaKernels);
            return words.length == 0 ? program : KernelClass.restore(program, List.of(words));
        } catch (RuntimeException | LinkageError e) {
            program.close();
            throw e;
        }
    }

    private DeviceArray<byte[]> bytesOf(long variable) {
        Layout layout = Layouts.ofArray(byte[].class, device.info().backend());
        return new DeviceArray<>(
                device, byte[].class, layout, variable, NativeArray.size(variable), resource, Resource.Kind.OTHER);
    }

    private void awaitPending() {
        long handle = device.resource.acquire(device);
        try {
            Completion.ofPending(handle, Completion::await);
        } finally {
            device.resource.release();
        }
    }
}
