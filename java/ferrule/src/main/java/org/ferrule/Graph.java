package org.ferrule;

import java.lang.ref.Reference;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.ferrule.internal.jni.NativeGraph;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.life.Resource;
import org.ferrule.memory.HostBuffer;

/**
 * A run of launches and copies that is recorded once and enqueued with one call. CUDA replays it as a graph, at a
 * fraction of the cost of its launches, and OpenCL by a loop in native code.
 *
 * <pre>{@code
 * PreparedLaunch step = kernel.prepare(Grid.covering(n), 0.01f, x, n);
 * Graph graph = device.record(steps -> {
 *     for (int i = 0; i < 500; i++) steps.launch(step);
 * });
 * graph.replay();
 * step.set(0, 0.02f);
 * graph.replay();
 * }</pre>
 *
 * <p>Its steps run in order, and a replay stands in the order of each array and buffer like any other work. It does not
 * keep those or its programs open: once one is closed, a replay throws {@link IllegalStateException}.
 */
public final class Graph implements AutoCloseable {
    private final Device device;
    private final Resource resource;
    private final List<DeviceArray<?>> arrays;
    private final List<Kernel> kernels;
    private final List<HostCopy> hostCopies;
    /** They keep their images reachable. */
    private final List<PreparedLaunch> launches;

    private Graph(Recorder recorded, long handle) {
        this.device = recorded.device;
        this.arrays = List.copyOf(recorded.arrays);
        this.launches = List.copyOf(recorded.launches);
        this.kernels = launches.stream().map(launch -> launch.kernel).distinct().toList();
        this.hostCopies = List.copyOf(recorded.hostCopies);
        this.resource = Resource.of(this, handle, NativeGraph::free, device.resource, Resource.Kind.OTHER);
    }

    /** Enqueues all steps on the device's default queue. */
    public void replay() {
        replay(device.defaultQueue());
    }

    /** Enqueues all steps, with the values that their launches have now, and returns without waiting for them. */
    public void replay(CommandQueue queue) {
        if (Objects.requireNonNull(queue, "queue").device() != device) {
            throw new IllegalArgumentException(this + " belongs to another Device than the " + queue + ".");
        }
        long graph = resource.acquire(this);
        try {
            arrays.forEach(DeviceArray::checkOpen);
            kernels.forEach(kernel -> kernel.resource.checkOpen(kernel));
            queue.with(stream -> HostCopy.enqueue(device, hostCopies, () -> {
                NativeGraph.replay(graph, stream);
                return 0;
            }));
        } finally {
            // Or the cleaner could close an array that nothing else holds, before the engine has looked it up.
            Reference.reachabilityFence(this);
            resource.release();
        }
    }

    /** Releases the driver's graph. Replays that are pending still run. Closing twice does nothing. */
    @Override
    public void close() {
        resource.close();
    }

    @Override
    public String toString() {
        return "Graph on " + device.info().id();
    }

    /** Takes a graph's steps, during {@link Device#record}. Each is checked as the same work would be outside a graph. */
    public static final class Recorder {
        private final Device device;
        private final Set<DeviceArray<?>> arrays = new LinkedHashSet<>();
        private final Set<PreparedLaunch> launches = new LinkedHashSet<>();
        private final Set<HostCopy> hostCopies = new LinkedHashSet<>();
        /** 0 once the recording has ended. */
        private long recording;

        Recorder(Device device, long recording) {
            this.device = device;
            this.recording = recording;
        }

        /** Adds a launch, and returns it so that its scalars can be set between replays. */
        public PreparedLaunch launch(Kernel kernel, Grid grid, Object... arguments) {
            PreparedLaunch launch = Objects.requireNonNull(kernel, "kernel").prepare(grid, arguments);
            launch(launch);
            return launch;
        }

        /** Adds a launch. One can be added many times, and to many graphs, and they all follow its scalars. */
        public synchronized void launch(PreparedLaunch launch) {
            long handle = Objects.requireNonNull(launch, "launch").resource.acquire(launch);
            try {
                NativeGraph.addLaunch(recording(), handle);
                launches.add(launch);
                arrays.addAll(List.of(launch.arrays));
            } finally {
                launch.resource.release();
            }
        }

        /** Adds a {@link DeviceArray#fill(Object)} of an array of primitives. */
        public synchronized void fill(DeviceArray<?> array, Object value) {
            if (!(Objects.requireNonNull(array, "array").layout() instanceof Layout.Scalar scalar)) {
                throw new IllegalArgumentException("A graph cannot fill " + array + ". Copy a filled array to it.");
            }
            long bits = scalar.element.convert(value);
            use(
                    array,
                    it -> NativeGraph.addFill(recording(), it, array.offset(), array.byteSize(), bits, scalar.size()));
        }

        /** Adds a {@link DeviceArray#copyTo(DeviceArray)}. */
        public synchronized <A> void copy(DeviceArray<A> source, DeviceArray<A> target) {
            Objects.requireNonNull(source, "source").checkLike(target);
            use(
                    source,
                    from -> use(
                            target,
                            to -> NativeGraph.addCopy(
                                    recording(), from, source.offset(), to, target.offset(), source.byteSize())));
        }

        /** Adds a {@link DeviceArray#uploadAsync} from a buffer of this device's {@link Device#allocatePinned}. */
        public void upload(HostBuffer source, DeviceArray<?> target) {
            transfer(target, true, source);
        }

        /** The reverse of {@link #upload}. The buffer's accessors wait for each replay. */
        public void download(DeviceArray<?> source, HostBuffer target) {
            transfer(source, false, target);
        }

        Graph record(Consumer<Recorder> steps) {
            boolean isWhole = false;
            try {
                steps.accept(this);
                isWhole = true;
            } finally {
                if (!isWhole) {
                    NativeGraph.abandon(end());
                }
            }
            return new Graph(this, NativeGraph.finish(end()));
        }

        private synchronized void transfer(DeviceArray<?> array, boolean upload, HostBuffer buffer) {
            Transfers.checkSize(Objects.requireNonNull(array, "array"), buffer);
            HostCopy copy = new HostCopy(buffer, upload);
            if (!copy.isPinnedBy(device)) {
                throw new IllegalArgumentException(
                        "A graph copies only a buffer from its device's allocatePinned, unlike the " + buffer + ".");
            }
            use(
                    array,
                    it -> NativeGraph.addTransfer(
                            recording(),
                            it,
                            array.offset(),
                            array.byteSize(),
                            upload,
                            copy.history(),
                            copy.offset(),
                            copy.address()));
            if (buffer.size() > 0) {
                hostCopies.add(copy);
            }
        }

        private void use(DeviceArray<?> array, LongConsumer step) {
            long handle = array.acquire();
            try {
                step.accept(handle);
                arrays.add(array);
            } finally {
                array.release();
            }
        }

        private long recording() {
            if (recording == 0) {
                throw new IllegalStateException("The recording has ended, so its graph takes no more steps.");
            }
            return recording;
        }

        private synchronized long end() {
            long ended = recording;
            recording = 0;
            return ended;
        }
    }
}
