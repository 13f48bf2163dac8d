package org.ferrule;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import org.ferrule.internal.failure.Flows;
import org.ferrule.internal.jni.NativeGraph;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.life.Resource;
import org.ferrule.memory.HostBuffer;

/**
 * A sequence of work that is recorded once and enqueued with one call. CUDA replays it as a graph, at a fraction of the
 * cost of its launches, and OpenCL by a loop in native code. It comes from {@link CommandQueue#capture} or from
 * {@link Device#record}.
 *
 * <pre>{@code
 * PreparedLaunch step = kernel.prepare(Grid.covering(n), 0.01f, x, n);
 * Graph graph = device.queue().capture(() -> {
 *     for (int i = 0; i < 500; i++) step.launch();
 * });
 * graph.replay();
 * step.set(0, 0.02f);
 * graph.replay();
 * }</pre>
 *
 * <p>Its steps run in order, and a replay is ordered with the other work on each array and buffer that they use. A graph
 * does not keep those open, nor its programs and library handles: once one is closed, a replay throws
 * {@link IllegalStateException}.
 */
public final class Graph implements AutoCloseable {
    private final Device device;
    private final Resource resource;
    /** It has ended, so it no longer changes. */
    private final Recording recording;

    private final List<DeviceArray<?>> arrays;
    private final List<HostCopy> hostCopies;
    private final Flows flows;

    Graph(Recording recording, long handle) {
        this.device = recording.device;
        this.recording = recording;
        this.arrays = List.copyOf(recording.arrays);
        this.hostCopies = List.copyOf(recording.hostCopies);
        this.flows = new Flows(recording.flows);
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
        if (Capture.of(queue, this) != null) {
            throw new IllegalStateException(
                    "A replay cannot be captured. Call the code that the graph was made from inside this capture.");
        }
        long graph = resource.acquire(this);
        try {
            recording.required.forEach((owner, needed) -> needed.checkOpen(owner));
            arrays.forEach(DeviceArray::checkOpen);
            queue.with(stream -> HostCopy.enqueue(device, hostCopies, () -> {
                flows.begin();
                try {
                    NativeGraph.replay(graph, stream);
                    if (device.failures.isUsed()) {
                        flows.enqueued(queue);
                    }
                } finally {
                    flows.end();
                }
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
        recording.scratch.forEach(DeviceArray::close);
    }

    @Override
    public String toString() {
        return "Graph on " + device.info().id();
    }

    /** Takes a graph's steps, during {@link Device#record}. Each is checked as the same work would be outside a graph. */
    public static final class Recorder {
        private final Recording recording;

        Recorder(Recording recording) {
            this.recording = recording;
        }

        /** Adds a launch, and returns it so that its scalars can be set between replays. */
        public PreparedLaunch launch(Kernel kernel, Grid grid, Object... arguments) {
            PreparedLaunch launch = Objects.requireNonNull(kernel, "kernel").prepare(grid, arguments);
            launch(launch);
            return launch;
        }

        /** Adds a launch. One can be added many times, and to many graphs, and they all follow its scalars. */
        public void launch(PreparedLaunch launch) {
            recording.launch(Objects.requireNonNull(launch, "launch"));
        }

        /** Adds a {@link DeviceArray#fill(Object)} of an array of primitives. */
        public void fill(DeviceArray<?> array, Object value) {
            if (!(Objects.requireNonNull(array, "array").layout() instanceof Layout.Scalar scalar)) {
                throw new IllegalArgumentException("A recorder cannot fill " + array
                        + ". Use CommandQueue.capture, or copy a filled array to it.");
            }
            recording.fill(array, scalar.element.convert(value));
        }

        /** Adds a {@link DeviceArray#copyTo(DeviceArray)}. */
        public <A> void copy(DeviceArray<A> source, DeviceArray<A> target) {
            Objects.requireNonNull(source, "source").checkLike(target);
            recording.copy(source, target);
        }

        /** Adds a {@link DeviceArray#uploadAsync} from a buffer of this device's {@link Device#allocatePinned}. */
        public void upload(HostBuffer source, DeviceArray<?> target) {
            transfer(target, true, source);
        }

        /** The reverse of {@link #upload}. The buffer's accessors wait for each replay. */
        public void download(DeviceArray<?> source, HostBuffer target) {
            transfer(source, false, target);
        }

        private void transfer(DeviceArray<?> array, boolean upload, HostBuffer buffer) {
            Transfers.checkSize(Objects.requireNonNull(array, "array"), buffer);
            recording.transfer(array, new HostCopy(buffer, upload));
        }
    }
}
