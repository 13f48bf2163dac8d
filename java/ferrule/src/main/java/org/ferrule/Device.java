package org.ferrule;

import java.lang.System.Logger.Level;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.ferrule.error.DriverException;
import org.ferrule.error.FerruleException;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.failure.Failures;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.host.HostMemory;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeDevice;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Flight;
import org.ferrule.internal.life.Resource;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An open GPU or other processor, from which arrays, programs and queues are made.
 *
 * <pre>{@code
 * try (Device device = Device.best()) {
 *     Program program = device.compile(Source.resource(App.class, "scale"));
 *     DeviceArray<float[]> x = device.upload(xs);
 *     program.kernel("scale").launch(Grid.covering(xs.length), 2f, x, xs.length);
 *     float[] result = x.download();
 * }
 * }</pre>
 *
 * <p>Each {@link #open} and {@link #best} gives an independent Device, and what one makes cannot be used with another.
 * Only {@link DeviceArray#copyTo} crosses between them.
 */
public final class Device implements AutoCloseable {
    /** A stretch of work with a name, from {@link Device#range} until it is closed. */
    public sealed interface Range extends AutoCloseable permits OpenRange {
        /** Ends the range. It waits for nothing, and closing twice does nothing. */
        @Override
        void close();
    }

    static {
        ObjectAccess.set(new Adapters());
        Preloading.start();
    }

    final Resource resource;
    final Failures failures = new Failures();
    /** What {@code Parallel} keeps for this device. */
    final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    /** The profile that is running. */
    volatile @Nullable Profiling profiling;

    private final DeviceInfo info;
    private final CommandQueue queue;

    private Device(DeviceInfo info) {
        this.info = info;
        long handle = NativeDevice.open(info.id(), Allocations.limit());
        this.resource = Resource.of(this, handle, new Shutdown(), null, Resource.Kind.DEVICE);
        this.queue = with(device -> new CommandQueue(this, NativeQueue.create(device, true), true));
    }

    /**
     * Returns the devices of this machine, CUDA's first. The list is empty where there is no device or no driver.
     *
     * @throws UnavailableException only if the JVM was told to deny native access
     */
    public static List<DeviceInfo> list() {
        return Discovery.all();
    }

    /**
     * Opens a CUDA device, or else an OpenCL GPU, or else any OpenCL device. If the system property
     * {@code ferrule.device} or the variable {@code FERRULE_DEVICE} is set, it opens the device with that id, or for
     * {@code cuda} or {@code opencl} the best one of that back end.
     *
     * @throws UnavailableException if there is none, saying what was tried and what to install
     */
    public static Device best() {
        return Discovery.openBest(List.of(Backend.values()));
    }

    /**
     * Like {@link #best}, but only among the devices of one back end. {@code ferrule.device} counts if it names one of those.
     *
     * @throws UnavailableException if there is none, saying what was tried and what to install
     */
    public static Device bestOf(Backend backend) {
        return Discovery.openBest(List.of(Objects.requireNonNull(backend, "backend")));
    }

    /** Opens one of the devices in {@link #list}. */
    public static Device open(DeviceInfo info) {
        return new Device(Objects.requireNonNull(info, "info"));
    }

    /** Returns what is known of this device. */
    public DeviceInfo info() {
        return info;
    }

    /** Returns how many objects are open on this device now, and their bytes. */
    public DeviceUsage usage() {
        return with(device -> new DeviceUsage(resource.census(), NativeDevice.pooledBytes(device)));
    }

    /**
     * Returns the bytes of this device's memory that no process has allocated. What is {@linkplain DeviceUsage#pooledBytes
     * pooled} counts as allocated. The result is empty on OpenCL, which has no way to ask.
     */
    public OptionalLong freeMemory() {
        long bytes = with(NativeDevice::freeMemory);
        return bytes < 0 ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    /**
     * Gives the memory of closed arrays back to the driver now, so that other programs can have it. Memory that pending
     * work still uses follows when that work is done. An idle device does this by itself after 10 to 20 seconds.
     */
    public void trim() {
        long device = resource.acquire(this);
        try {
            NativeDevice.trim(device);
        } finally {
            resource.release();
        }
    }

    /**
     * Compiles kernels for this device, or takes them from the cache on disk.
     *
     * @throws org.ferrule.error.CompileException if the compiler refuses them
     * @throws UnavailableException if CUDA's compiler, NVRTC, is not installed
     */
    public Program compile(Source source) {
        Objects.requireNonNull(source, "source");
        try {
            return recorded(device -> source.compile(this, device));
        } catch (UnavailableException e) {
            throw info.backend() == Backend.CUDA ? Discovery.withOpenClAlternative(e, info) : e;
        }
    }

    /**
     * Loads compiled kernels, and needs no compiler. The bytes of {@link Program#binary}, {@link Source#precompile} and
     * {@code Parallel.precompile} have their launches checked in full. It also takes PTX, a cubin or a fatbin on CUDA, and SPIR-V or
     * the driver's own binary on OpenCL, whose launches are checked as far as they reveal their parameters.
     *
     * @throws IllegalArgumentException if the bytes are damaged, made for another device, or of a later format
     */
    public Program load(byte[] binary) {
        byte[] own = Objects.requireNonNull(binary, "binary").clone();
        return recorded(device -> Program.load(this, device, own));
    }

    /**
     * Returns a new array of zeros, such as {@code allocate(float[].class, 1000)}. It can be used at once on
     * any queue, and waits for no work that a queue already holds.
     *
     * @throws DriverException if the device has no room for it, or it would exceed {@code ferrule.memory.limit}
     */
    public <A> DeviceArray<A> allocate(Class<A> type, long length) {
        return allocate(type, length, true, Resource.Kind.ARRAY);
    }

    /** Like {@link #allocate}, but the elements are whatever the memory last held. */
    public <A> DeviceArray<A> allocateUninitialized(Class<A> type, long length) {
        return allocate(type, length, false, Resource.Kind.ARRAY);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<boolean[]> upload(boolean[] elements) {
        return upload(boolean[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<byte[]> upload(byte[] elements) {
        return upload(byte[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<short[]> upload(short[] elements) {
        return upload(short[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<char[]> upload(char[] elements) {
        return upload(char[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<int[]> upload(int[] elements) {
        return upload(int[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<long[]> upload(long[] elements) {
        return upload(long[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<float[]> upload(float[] elements) {
        return upload(float[].class, elements);
    }

    /** Returns a new array with a copy of these elements. */
    public DeviceArray<double[]> upload(double[] elements) {
        return upload(double[].class, elements);
    }

    /** Returns a new array with these records as structs, laid out as this device's compiler does. */
    @SuppressWarnings("unchecked") // An array's class is that of an array of its elements.
    public <R extends Record> DeviceArray<R[]> upload(R[] elements) {
        return upload((Class<R[]>) Objects.requireNonNull(elements, "elements").getClass(), elements);
    }

    /**
     * Returns a new picture of zeros, which kernels may read and write.
     *
     * @throws IllegalArgumentException if the device has no images of that format or size
     */
    public <A> DeviceImage<A> allocateImage(ImageFormat<A> format, int width, int height) {
        return allocateImage(format, Access.READ_WRITE, width, height);
    }

    /** Returns a new volume of zeros, which kernels may read and write. */
    public <A> DeviceImage<A> allocateImage(ImageFormat<A> format, int width, int height, int depth) {
        return allocateImage(format, Access.READ_WRITE, width, height, depth);
    }

    /** Returns a new picture of zeros, which is refused for a parameter that needs another access. */
    public <A> DeviceImage<A> allocateImage(ImageFormat<A> format, Access access, int width, int height) {
        return DeviceImage.allocate(this, format, access, false, width, height);
    }

    /** Returns a new volume of zeros, which is refused for a parameter that needs another access. */
    public <A> DeviceImage<A> allocateImage(ImageFormat<A> format, Access access, int width, int height, int depth) {
        return DeviceImage.allocate(this, format, access, false, width, height, depth);
    }

    /** Returns a new row of zeros, which passes for an {@code image1d_t}, and which kernels may read and write. */
    public <A> DeviceImage<A> allocateImage(ImageFormat<A> format, int width) {
        return DeviceImage.allocate(this, format, Access.READ_WRITE, false, width);
    }

    /**
     * Returns new pictures of zeros, which kernels may read and write. They pass for an {@code image2d_array_t}, or on CUDA for
     * a layered texture or surface.
     */
    public <A> DeviceImage<A> allocateImageArray(ImageFormat<A> format, int width, int height, int layers) {
        return DeviceImage.allocate(this, format, Access.READ_WRITE, true, width, height, layers);
    }

    /**
     * Returns {@code size} zeroed bytes of host memory that this device copies at the full speed of its bus, and
     * asynchronously. It is closed with this device.
     */
    public HostBuffer allocatePinned(long size) {
        HostMemory.checkSize(size);
        Capture.refuse("An allocation");
        return HostAccess.get()
                .of(with(device -> HostMemory.pinned(NativeHost.allocatePinned(device, size), size, resource)));
    }

    /** Returns the default queue, which runs all work that is given no other. */
    public CommandQueue queue() {
        return with(device -> queue);
    }

    /** Returns a new queue, whose work can overlap that of the others. */
    public CommandQueue newQueue() {
        return with(device -> new CommandQueue(this, NativeQueue.create(device, false), false));
    }

    /**
     * Returns a graph of the work that {@code steps} gives the recorder. None of it runs before a replay. Work that
     * {@code steps} enqueues in any other way runs at once, and logs a warning: see {@link CommandQueue#capture}.
     */
    public Graph record(Consumer<Graph.Recorder> steps) {
        Objects.requireNonNull(steps, "steps");
        Capture.refuse("Recording another graph");
        Recording recording = new Recording(this);
        return Capture.run(recording, null, () -> steps.accept(new Graph.Recorder(recording)));
    }

    /**
     * Runs {@code work}, waits for the device, and returns how long each kernel, copy and library call has taken there. It times all
     * that is given to this device meanwhile, by any thread and on any queue, and also the steps of graphs. That adds some
     * microseconds to each.
     *
     * @throws IllegalStateException if this device is being profiled already
     */
    public Profile profile(Runnable work) {
        Objects.requireNonNull(work, "work");
        Capture.refuse("A profile");
        return with(device -> Profiling.run(this, device, work));
    }

    /**
     * Names the work that this thread gives until the result is closed. The name shows in {@linkplain Profile#writeTrace a profile's
     * trace}, in Flight Recorder and in NVIDIA's Nsight tools. While none of them listens, a range costs next to nothing.
     */
    public Range range(String name) {
        Objects.requireNonNull(name, "name");
        resource.checkOpen(this);
        return new OpenRange(this, name);
    }

    /**
     * Refuses new work, waits for what is queued, and closes all that was made from this device. An interrupt does not
     * end the wait. A Java kernel's failure that the program has not seen is logged. Closing twice does nothing.
     */
    @Override
    public void close() {
        try {
            if (failures.isUsed() && !resource.isClosed()) {
                logUnseenFailures();
            }
        } finally {
            resource.close();
        }
    }

    @Override
    public String toString() {
        return "Device " + info;
    }

    /** Unlike {@link #queue}, it takes no use of the device, so it leaves a closed one for the queue to report. */
    CommandQueue defaultQueue() {
        return queue;
    }

    private void logUnseenFailures() {
        boolean wasInterrupted = Thread.interrupted();
        try {
            failures.logUnseen();
        } catch (FerruleException | IllegalStateException e) {
            // The device has failed or another thread has closed it, and that is reported where it happens.
            Library.LOG.log(Level.DEBUG, "The failures of Java kernels could not be read.", e);
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Program recorded(LongFunction<Program> make) {
        Flight.Event event = Flight.begin(Flight.Kind.COMPILE);
        Program program = with(make);
        if (event != null) {
            event.finish(info.id(), program.name(), 0);
        }
        return program;
    }

    private <T> T with(LongFunction<T> action) {
        return resource.with(this, action);
    }

    <A> DeviceArray<A> upload(Class<A> type, A elements) {
        return upload(type, elements, Resource.Kind.ARRAY);
    }

    /** For an array of Ferrule's own, which is neither counted nor reported as a leak. */
    DeviceArray<long[]> uploadUncounted(long[] elements) {
        return upload(long[].class, elements, Resource.Kind.OTHER);
    }

    /** Like {@link #uploadUncounted}. It can also be made during a capture. */
    <A> DeviceArray<A> scratch(Class<A> type, long length, boolean zeroed) {
        return Capture.outside(() -> allocate(type, length, zeroed, Resource.Kind.OTHER));
    }

    private <A> DeviceArray<A> upload(Class<A> type, A elements, Resource.Kind kind) {
        DeviceArray<A> array =
                allocate(type, Array.getLength(Objects.requireNonNull(elements, "elements")), false, kind);
        try {
            array.upload(elements);
            return array;
        } catch (RuntimeException e) {
            array.close();
            throw e;
        }
    }

    private <A> DeviceArray<A> allocate(Class<A> type, long length, boolean zeroed, Resource.Kind kind) {
        Layout layout = Layouts.ofArray(type, info.backend());
        long bytes = layout.bytes(length);
        return with(device -> {
            long array = Allocations.withRoom(device, bytes, () -> NativeArray.allocate(device, bytes, zeroed));
            return new DeviceArray<>(this, type, layout, array, length, resource, kind);
        });
    }

    private static final class Shutdown implements Resource.Disposal {
        @Override
        public void closing(long device, boolean abandoned) {
            try {
                NativeDevice.shut(device);
                Completion.ofPending(device, Completion::join);
            } catch (FerruleException e) {
                // Failed work has ended too, and the device must still close.
                Library.LOG.log(Level.WARNING, "Work had failed on a device that is being closed.", e);
            }
        }

        @Override
        public void free(long device) {
            NativeDevice.free(device);
        }
    }
}
