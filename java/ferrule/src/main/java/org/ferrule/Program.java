package org.ferrule;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.NativeProgram;
import org.ferrule.internal.Resource;

/** Kernels that were compiled together. It is one module on the device, so its global variables exist once. */
public final class Program implements AutoCloseable {
    final Resource resource;
    private final Device device;
    private final String name;
    private final String log;
    private final List<String> kernelNames;
    private final Map<String, Kernel> kernels = new ConcurrentHashMap<>();

    Program(Device device, String name, long handle) {
        this.device = device;
        this.name = name;
        this.log = NativeProgram.log(handle);
        this.kernelNames = List.of(NativeProgram.kernelNames(handle));
        this.resource = Resource.of(this, handle, NativeProgram::free, device.resource, null);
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
        return resource.with(
                this,
                program -> kernels.computeIfAbsent(
                        name, key -> new Kernel(this, key, NativeProgram.kernel(program, key))));
    }

    /** Returns the kernels' names, sorted. A C++ kernel's is its plain one, such as {@code image::blur}. */
    public List<String> kernelNames() {
        return kernelNames;
    }

    /** Returns what the compiler wrote, such as warnings. It is often empty. */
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
}
