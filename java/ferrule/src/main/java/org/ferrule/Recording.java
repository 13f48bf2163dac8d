package org.ferrule;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.ferrule.internal.failure.FailureLog;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.jni.NativeGraph;
import org.ferrule.internal.launch.Launch;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** The steps of a {@link Graph} while they are collected, and the objects that they use. */
final class Recording {
    final Device device;
    final Set<DeviceArray<?>> arrays = new LinkedHashSet<>();
    /** The kernels and library handles that must be open for a replay. */
    final Map<Object, Resource> required = new LinkedHashMap<>();

    final Set<HostCopy> hostCopies = new LinkedHashSet<>();
    /** The arrays that only the graph knows of. */
    final List<DeviceArray<?>> scratch = new ArrayList<>();
    /** What the collector must not close while the graph is reachable, such as images. */
    final Set<Object> reachable = new HashSet<>();

    final List<Flow> flows = new ArrayList<>();
    /** It is made for the first captured launch of a kernel with checks. */
    private @Nullable FailureLog failureLog;

    /** It is 0 once the recording has ended. */
    private long handle;

    Recording(Device device) {
        this.device = device;
        this.handle = device.resource.with(device, NativeGraph::begin);
    }

    synchronized void launch(PreparedLaunch launch) {
        long prepared = launch.resource.acquire(launch);
        try {
            NativeGraph.addLaunch(handle(), prepared);
            require(launch.kernel, launch.kernel.resource);
            reachable.add(launch);
            flows.add(launch.flow);
            arrays.addAll(List.of(launch.arrays));
        } finally {
            launch.resource.release();
        }
    }

    /** Adds a launch with the values that it has now. {@code prepared} is the engine's, and is freed here. */
    synchronized void launch(Kernel kernel, long prepared, Launch arguments) {
        step(kernel, prepared);
        flows.add(Arguments.flowOf(arguments));
        for (Object argument : arguments.objects()) {
            if (argument instanceof DeviceArray<?> array) {
                arrays.add(array);
            } else {
                reachable.add(argument);
            }
        }
    }

    /** Adds a launch without its arrays and its flow. {@code prepared} is the engine's, and is freed here. */
    synchronized void step(Kernel kernel, long prepared) {
        try {
            NativeGraph.addLaunch(handle(), prepared);
            require(kernel, kernel.resource);
        } finally {
            NativeGraph.freeLaunch(prepared);
        }
    }

    /** Takes note of what the steps of a sequence do together. */
    synchronized void sequence(List<DeviceArray<?>> used, Flow flow) {
        arrays.addAll(used);
        flows.add(flow);
    }

    synchronized void fill(DeviceArray<?> array, long bits) {
        int size = array.layout().size();
        use(array, it -> NativeGraph.addFill(handle(), it, array.offset(), array.byteSize(), bits, size));
        flows.add(Flow.into(array.span));
    }

    /** Fills an array with the one element of another. */
    synchronized void repeat(DeviceArray<?> element, DeviceArray<?> array) {
        use(
                element,
                from -> use(array, to -> NativeGraph.addRepeat(handle(), from, to, array.offset(), array.byteSize())));
        flows.add(Flow.into(array.span));
    }

    synchronized void copy(DeviceArray<?> source, DeviceArray<?> target) {
        long bytes = source.byteSize();
        use(
                source,
                from -> use(
                        target,
                        to -> NativeGraph.addCopy(handle(), from, source.offset(), to, target.offset(), bytes)));
        flows.add(Flow.into(target.span, source.span));
    }

    /** The caller holds a use of the image, whose handle is {@code image}. */
    synchronized void copyImage(DeviceImage<?> owner, long image, boolean upload, DeviceArray<?> array) {
        use(array, it -> NativeGraph.addImageCopy(handle(), image, upload, it, array.offset(), array.byteSize()));
        reachable.add(owner);
        flows.add(owner.flowWith(upload, array));
    }

    synchronized void transfer(DeviceArray<?> array, HostCopy copy) {
        if (!copy.isPinnedBy(device)) {
            throw new IllegalArgumentException(
                    "A graph copies only a buffer from its device's allocatePinned, unlike the " + copy.buffer() + ".");
        }
        use(
                array,
                it -> NativeGraph.addTransfer(
                        handle(),
                        it,
                        array.offset(),
                        array.byteSize(),
                        copy.upload(),
                        copy.history(),
                        copy.offset(),
                        copy.address()));
        if (array.byteSize() > 0) {
            hostCopies.add(copy);
            flows.add(copy.flowWith(array));
        }
    }

    synchronized long beginCall() {
        return NativeGraph.beginCall(handle());
    }

    synchronized void endCall(String name, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
        try (Regions regions = new Regions(readOnly, written)) {
            NativeGraph.endCall(handle(), name, regions.words, regions.readOnlyCount);
            arrays.addAll(regions.arrays);
            flows.add(regions.flow());
        }
    }

    synchronized FailureLog failureLog() {
        if (failureLog == null) {
            failureLog = LogMemory.newLog(device, true);
        }
        return failureLog;
    }

    synchronized void require(Object owner, Resource resource) {
        required.put(owner, resource);
    }

    synchronized void own(DeviceArray<?> array) {
        scratch.add(array);
    }

    synchronized Graph finish() {
        try {
            required.forEach((owner, resource) -> resource.checkOpen(owner));
            return new Graph(this, NativeGraph.finish(end()));
        } catch (RuntimeException e) {
            abandon();
            throw e;
        }
    }

    synchronized void abandon() {
        NativeGraph.abandon(end());
        scratch.forEach(DeviceArray::close);
    }

    private void use(DeviceArray<?> array, LongConsumer step) {
        long used = array.acquire();
        try {
            step.accept(used);
            arrays.add(array);
        } finally {
            array.release();
        }
    }

    private long handle() {
        if (handle == 0) {
            throw new IllegalStateException("The recording has ended, so its graph takes no more steps.");
        }
        return handle;
    }

    private long end() {
        long ended = handle;
        handle = 0;
        return ended;
    }
}
