package org.ferrule;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Flows;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeGraph;
import org.ferrule.internal.life.Resource;

/**
 * A kernel with its grid and arguments, from {@link Kernel#prepare}. Launching it and setting a scalar allocate nothing.
 *
 * <p>It lasts as long as its kernel, and need not be closed. It does not keep its arrays open: once one is closed, a
 * launch throws {@link IllegalStateException}. Threads that share one also share the values that they set.
 */
public final class PreparedLaunch {
    final Kernel kernel;
    final Resource resource;
    final DeviceArray<?>[] arrays;
    final Flow flow;
    private final Flows flows;
    /** Keeps the images reachable too. */
    @SuppressWarnings("UnusedVariable")
    private final List<Object> objects;
    /** Each argument's index in the engine, where a sampled image or a list is several. It is -1 if there is none. */
    private final int[] places;

    PreparedLaunch(Kernel kernel, long handle, List<Object> objects, int[] places, Flow flow) {
        this.flow = flow;
        this.flows = new Flows(List.of(flow));
        this.kernel = kernel;
        this.objects = objects;
        this.places = places;
        this.arrays = objects.stream().filter(DeviceArray.class::isInstance).toArray(DeviceArray<?>[]::new);
        this.resource = Resource.of(this, handle, NativeGraph::freeLaunch, kernel.resource, Resource.Kind.OTHER);
    }

    /** Enqueues it on the device's default queue. */
    public void launch() {
        launch(kernel.device.defaultQueue());
    }

    /** Enqueues it, and returns without waiting for it. */
    public void launch(CommandQueue queue) {
        Capture capture = Capture.of(Objects.requireNonNull(queue, "queue"), this);
        if (capture != null) {
            capture.recording.launch(this);
            return;
        }
        long handle = resource.acquire(this);
        long stream = 0;
        flows.begin();
        try {
            for (DeviceArray<?> array : arrays) {
                array.checkOpen();
            }
            stream = queue.acquireUnlessDefaultOf(kernel.device);
            NativeGraph.launch(handle, stream);
            if (kernel.device.failures.isUsed()) {
                flows.enqueued(queue);
            }
        } finally {
            flows.end();
            // Or the cleaner could close an array that nothing else holds, before the engine has looked it up.
            Reference.reachabilityFence(this);
            if (stream != 0) {
                queue.release();
            }
            resource.release();
        }
    }

    /**
     * Replaces a scalar argument, counted from 0, for the launches and the replays of graphs that are enqueued from now
     * on. Returns this launch.
     *
     * @throws IllegalArgumentException if that argument is no scalar, or its parameter does not take the value
     */
    public PreparedLaunch set(int index, int value) {
        return set(index, Element.INT, value);
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, byte value) {
        return set(index, Element.BYTE, value);
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, short value) {
        return set(index, Element.SHORT, value);
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, long value) {
        return set(index, Element.LONG, value);
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, float value) {
        return set(index, Element.FLOAT, Float.floatToRawIntBits(value));
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, double value) {
        return set(index, Element.DOUBLE, Double.doubleToRawLongBits(value));
    }

    /** Like {@link #set(int, int)}. */
    public PreparedLaunch set(int index, boolean value) {
        return set(index, kernel.translated == null ? Element.BOOLEAN : Element.BYTE, value ? 1 : 0);
    }

    @Override
    public String toString() {
        return "PreparedLaunch of " + kernel;
    }

    private PreparedLaunch set(int index, Element element, long bits) {
        int place = places[Objects.checkIndex(index, places.length)];
        if (place < 0) {
            throw new IllegalArgumentException(
                    kernel + ": argument " + (index + 1) + " is no primitive, so it cannot be set.");
        }
        long handle = resource.acquire(this);
        try {
            NativeGraph.set(handle, place, element.code(), bits);
            return this;
        } finally {
            resource.release();
        }
    }
}
