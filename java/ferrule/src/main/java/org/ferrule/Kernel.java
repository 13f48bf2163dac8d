package org.ferrule;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.interop.TranslatedKernel;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.launch.Launch;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A function that runs on a device. It lasts as long as its {@link Program}, and any number of threads can launch it.
 *
 * <p>Each launch's arguments are checked against the signature that the device's compiler reports:
 *
 * <ul>
 *   <li>An integer passes if its value fits the parameter, or if that is unsigned and of the same width. A {@code float}
 *       passes for a {@code double}, and is rounded for a half or a bfloat16. A {@code short} holds the bits of those two.
 *   <li>A {@link DeviceArray} passes for a pointer to its element type, signedness aside, or to any type that is made of
 *       such elements alone. One of {@code byte[]} passes for a pointer to any struct, and any one for {@code void*}.
 *   <li>{@link DeviceArray#none()} and an {@link DeviceArray#untyped()} view pass for any pointer.
 *   <li>A record passes for a struct or a vector with the same layout, and an array of them for a pointer to one.
 *   <li>A Java array passes for a vector of its length.
 *   <li>On CUDA, a {@link List} of arrays passes for a pointer to pointers, and a record's array for a struct's pointer.
 *   <li>{@link LocalMemory} passes for local or dynamic shared memory.
 *   <li>A {@link DeviceImage} passes for an image or a surface, if it allows that access.
 * </ul>
 *
 * <p>A kernel that was written in Java is checked against its method's parameters instead.
 */
public final class Kernel {
    /** One parameter, as the device's compiler reports it. */
    public static final class Parameter {
        private static final int TEXTS = 7;

        private final String name;
        private final String type;
        private final AddressSpace space;
        private final @Nullable Access access;
        private final boolean isConst;
        private final boolean isRestrict;
        private final boolean isVolatile;

        @SuppressWarnings("EnumOrdinal")
        private Parameter(List<String> texts) {
            this.name = texts.get(0);
            this.type = texts.get(1);
            this.space = AddressSpace.values()[Integer.parseInt(texts.get(2))];
            this.access = texts.get(3).isEmpty() ? null : Access.values()[Integer.parseInt(texts.get(3))];
            this.isConst = Boolean.parseBoolean(texts.get(4));
            this.isRestrict = Boolean.parseBoolean(texts.get(5));
            this.isVolatile = Boolean.parseBoolean(texts.get(6));
        }

        private static Parameter ofJava(java.lang.reflect.Parameter declared, boolean isWritten) {
            boolean isArray = declared.getType().isArray() || declared.getType() == DeviceArray.class;
            @SuppressWarnings("EnumOrdinal")
            int space = (isArray ? AddressSpace.GLOBAL : AddressSpace.PRIVATE).ordinal();
            return new Parameter(List.of(
                    declared.isNamePresent() ? declared.getName() : "",
                    declared.getType().getSimpleName(),
                    Integer.toString(space),
                    "",
                    Boolean.toString(isArray && !isWritten),
                    "false",
                    "false"));
        }

        /** Returns the name, where the compiler tells it. OpenCL's do, and CUDA's does not. */
        public Optional<String> name() {
            return name.isEmpty() ? Optional.empty() : Optional.of(name);
        }

        /** Returns the type as the kernel's language spells it, such as {@code global const float*}. */
        public String type() {
            return type;
        }

        /** Returns where its data lies. On CUDA a pointer's is global, and all else is private. */
        public AddressSpace addressSpace() {
            return space;
        }

        /** Returns how the kernel uses it, if it is an image. */
        public Optional<Access> access() {
            return Optional.ofNullable(access);
        }

        /** Returns whether it points to what the kernel cannot write. */
        public boolean isConst() {
            return isConst;
        }

        /** Returns whether it is a {@code restrict} pointer. Only OpenCL's compilers tell. */
        public boolean isRestrict() {
            return isRestrict;
        }

        /** Returns whether it points to what is {@code volatile}. */
        public boolean isVolatile() {
            return isVolatile;
        }

        boolean isReadOnly() {
            return isConst || access == Access.READ_ONLY;
        }

        @Override
        public String toString() {
            return name.isEmpty() ? type : type + " " + name;
        }
    }

    final Device device;
    final Resource resource;
    final Arguments writer;
    /** It is valid between {@link #begin} and {@link #end}. */
    final long handle;

    private final Program program;
    private final String name;
    private final List<Parameter> parameters;
    private final KernelAttributes attributes;
    private final int maxGroupSize;

    /** It is null unless the kernel was written in Java. */
    final @Nullable TranslatedKernel translated;

    TranslatedLaunches.@Nullable LastFlow lastFlow;

    Kernel(Program program, String name, long handle, @Nullable TranslatedKernel translated) {
        this.translated = translated;
        List<String> texts = List.of(NativeProgram.parameters(handle));
        this.program = program;
        this.device = program.device();
        this.handle = handle;
        this.name = name;
        // A stream would add milliseconds to a program's first launch.
        List<Parameter> compiled = new ArrayList<>();
        for (int start = 0; start < texts.size(); start += Parameter.TEXTS) {
            compiled.add(new Parameter(texts.subList(start, start + Parameter.TEXTS)));
        }
        this.parameters = translated == null
                ? List.copyOf(compiled)
                : IntStream.range(0, translated.parameters().size())
                        .mapToObj(i -> Parameter.ofJava(translated.parameters().get(i), translated.writes(i)))
                        .toList();
        this.attributes = new KernelAttributes(NativeProgram.attributes(handle));
        this.writer = new Arguments(device, handle, "Kernel " + name + " of " + program, compiled, program.declared);
        this.maxGroupSize = Math.min(
                NativeProgram.maxGroupSize(handle), translated == null ? Integer.MAX_VALUE : translated.maxGroupSize());
        this.resource = Resource.of(this, handle, NativeProgram::freeKernel, program.resource, Resource.Kind.OTHER);
    }

    /** Returns the name by which this kernel was asked for. */
    public String name() {
        return name;
    }

    /** Returns the parameters, in order. */
    public List<Parameter> parameters() {
        return parameters;
    }

    /** Returns what the source asks of a launch, and what the kernel takes of the device. */
    public KernelAttributes attributes() {
        return attributes;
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
        // A lone null arrives as no array at all.
        run(queue, grid, arguments == null ? new Object[1] : arguments, 0);
    }

    /**
     * Checks a launch once, and returns it to be enqueued many times or recorded in a {@link Graph}.
     *
     * @throws IllegalArgumentException if the arguments or the grid do not fit this kernel
     */
    public PreparedLaunch prepare(Grid grid, Object... arguments) {
        Object[] given = arguments == null ? new Object[1] : arguments;
        int[] places = new int[given.length];
        if (translated != null) {
            TranslatedKernel.Call call = translate(translated, grid, given);
            Arrays.setAll(places, translated::placeOf);
            FailureLog log = call.checks() == null ? null : LogMemory.newLog(device, true);
            return TranslatedLaunches.prepare(this, grid, call, log, places);
        }
        Launch launch = begin(grid);
        try {
            launch.listObjects();
            writer.foresee(given, 0);
            for (int i = 0; i < given.length; i++) {
                writer.add(launch, given[i]);
                places[i] = launch.lastIndex();
            }
            return prepared(launch, places, Arguments.flowOf(launch));
        } finally {
            end(launch);
        }
    }

    @Override
    public String toString() {
        return "Kernel " + name + " of " + program;
    }

    /** The kernel's arguments start at the index {@code first}. */
    void run(CommandQueue queue, Grid grid, Object[] given, int first) {
        if (translated != null) {
            Object[] own = Arrays.copyOfRange(given, first, given.length);
            TranslatedLaunches.launch(this, queue, grid, translate(translated, grid, own));
            return;
        }
        Launch launch = begin(grid);
        try {
            writer.foresee(given, first);
            for (int i = first; i < given.length; i++) {
                writer.add(launch, given[i]);
            }
            submit(launch, Objects.requireNonNull(queue, "queue"));
        } finally {
            // No use is taken of the arrays: the engine looks them up by key, and refuses one that is closed.
            Reference.reachabilityFence(given);
            end(launch);
        }
    }

    /** Begins a use of this kernel, and returns room for its arguments. {@link #end} must follow. */
    Launch begin(Grid grid) {
        Launch launch = Launch.begin();
        try {
            Objects.requireNonNull(grid, "grid").addTo(launch);
            resource.acquire(this);
            if (Capture.isPossible() || device.failures.isUsed()) {
                launch.listObjects();
            }
            return launch;
        } catch (RuntimeException e) {
            launch.end();
            throw e;
        }
    }

    /** Enqueues a launch whose arguments have been added. */
    void submit(Launch launch, CommandQueue queue) {
        Capture capture = Capture.of(queue, this);
        if (capture != null) {
            capture.recording.launch(this, launch.prepare(handle), launch);
            launch.keepAll();
            return;
        }
        enqueue(launch, queue);
        if (launch.listsObjects() && Arguments.hasMarks(launch)) {
            Arguments.flowOf(launch).apply();
        }
    }

    PreparedLaunch prepared(Launch launch, int[] places, Flow flow) {
        PreparedLaunch prepared =
                new PreparedLaunch(this, launch.prepare(handle), List.copyOf(launch.objects()), places, flow);
        launch.keepAll();
        return prepared;
    }

    void enqueue(Launch launch, CommandQueue queue) {
        long stream = queue.acquireUnlessDefaultOf(device);
        try {
            launch.run(handle, stream);
        } finally {
            if (stream != 0) {
                queue.release();
            }
        }
    }

    void end(Launch launch) {
        launch.end();
        resource.release();
    }

    /** Refuses a method's parameters if no arguments of their types would pass. */
    void checkTypes(List<java.lang.reflect.Parameter> declared) {
        if (translated != null) {
            translated.checkTypes(declared);
            return;
        }
        Launch launch = begin(Grid.exactly(1));
        try {
            writer.foresee(declared);
            declared.forEach(it -> writer.addAny(launch, it.getType(), it.getParameterizedType()));
            launch.checkTypes(handle);
        } finally {
            end(launch);
        }
    }

    private TranslatedKernel.Call translate(TranslatedKernel java, Grid grid, Object[] arguments) {
        resource.checkOpen(this);
        if (Objects.requireNonNull(grid, "grid").longestSide() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(this + ": " + grid
                    + " has more work items along one side than an int can count. Launch it for slices of the data.");
        } else if (grid.groupSize() > maxGroupSize) {
            throw new IllegalArgumentException(this + ": " + grid + " has groups of " + grid.groupSize()
                    + " work items, but this kernel allows at most " + maxGroupSize + ".");
        }
        return java.call(arguments);
    }
}
