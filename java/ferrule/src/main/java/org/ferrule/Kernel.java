package org.ferrule;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ferrule.internal.Element;
import org.ferrule.internal.Launch;
import org.ferrule.internal.NativeProgram;
import org.ferrule.internal.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A function that runs on a device. It lasts as long as its {@link Program}, and any number of threads can launch it.
 *
 * <p>Each launch's arguments are checked against the signature that the device's compiler reports:
 *
 * <ul>
 *   <li>An integer passes if its value fits the parameter, or if that is unsigned and of the same width. A
 *       {@code float} passes for a {@code double}. No other scalar is converted.
 *   <li>A {@link DeviceArray} passes for a pointer to its element type, signedness aside, or to vectors of 2, 4, 8 or
 *       16 such elements if its length and start fit. {@code short[]} passes for half, and anything for {@code void*}.
 *   <li>{@link LocalMemory} passes for local or dynamic shared memory.
 * </ul>
 */
public final class Kernel {
    /** One parameter, as the device's compiler reports it. */
    public static final class Parameter {
        private final String name;
        private final String type;

        private Parameter(String name, String type) {
            this.name = name;
            this.type = type;
        }

        /** Returns the name, where the compiler tells it. OpenCL's do, and CUDA's does not. */
        public Optional<String> name() {
            return name.isEmpty() ? Optional.empty() : Optional.of(name);
        }

        /** Returns the type as the kernel's language spells it, such as {@code global const float*}. */
        public String type() {
            return type;
        }

        @Override
        public String toString() {
            return name.isEmpty() ? type : type + " " + name;
        }
    }

    private final Program program;
    private final Device device;
    private final String name;
    private final List<Parameter> parameters;
    private final int maxGroupSize;
    private final Resource resource;

    Kernel(Program program, String name, long handle) {
        String[] pairs = NativeProgram.parameters(handle);
        this.program = program;
        this.device = program.device();
        this.name = name;
        this.parameters = IntStream.range(0, pairs.length / 2)
                .mapToObj(i -> new Parameter(pairs[2 * i], pairs[2 * i + 1]))
                .toList();
        this.maxGroupSize = NativeProgram.maxGroupSize(handle);
        this.resource = Resource.of(this, handle, NativeProgram::freeKernel, program.resource, null);
    }

    /** Returns the name by which this kernel was asked for. */
    public String name() {
        return name;
    }

    /** Returns the parameters, in order. */
    public List<Parameter> parameters() {
        return parameters;
    }

    /** Returns the most work items that one group of this kernel can have. */
    public int maxGroupSize() {
        return maxGroupSize;
    }

    /**
     * Enqueues a launch on the device's default queue, and returns without waiting for it.
     *
     * @throws IllegalArgumentException if the arguments or the grid do not fit this kernel
     */
    public void launch(Grid grid, Object... arguments) {
        launch(device.defaultQueue(), grid, arguments);
    }

    /**
     * Enqueues a launch, and returns without waiting for it.
     *
     * @throws IllegalArgumentException if the arguments or the grid do not fit this kernel
     */
    public void launch(CommandQueue queue, Grid grid, Object... arguments) {
        Objects.requireNonNull(queue, "queue");
        Objects.requireNonNull(grid, "grid");
        // A lone null arrives as no array at all.
        Object[] given = arguments == null ? new Object[1] : arguments;
        Launch launch = Launch.begin(given.length);
        long kernel = 0;
        long stream = 0;
        try {
            kernel = resource.acquire(this);
            // The default queue lasts as long as the device, which the kernel holds.
            stream = queue == device.defaultQueue() ? 0 : queue.acquire();
            grid.addTo(launch);
            for (int i = 0; i < given.length; i++) {
                add(launch, i, given[i]);
            }
            launch.run(kernel, stream);
        } finally {
            // No use is taken of the arrays: the engine looks them up under its lock, and refuses one that is closed.
            Reference.reachabilityFence(given);
            launch.end();
            if (stream != 0) {
                queue.release();
            }
            if (kernel != 0) {
                resource.release();
            }
        }
    }

    @Override
    public String toString() {
        return "Kernel " + name + " of " + program;
    }

    private void add(Launch launch, int index, @Nullable Object argument) {
        if (argument instanceof DeviceArray<?> array) {
            if (array.device() != device) {
                throw new IllegalArgumentException(
                        this + ": argument " + (index + 1) + " belongs to another Device, on "
                                + array.device().info().id() + ".");
            }
            array.addTo(launch);
            return;
        }
        Element element = Element.ofValue(argument);
        if (argument != null && element != null) {
            launch.addScalar(element, element.bits(argument));
        } else if (argument instanceof LocalMemory local) {
            launch.addLocal(local.element, local.bytes);
        } else {
            launch.addOther(argument);
        }
    }
}
