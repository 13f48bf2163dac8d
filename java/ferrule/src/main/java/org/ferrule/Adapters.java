package org.ferrule;

import java.util.List;
import java.util.Objects;
import org.ferrule.internal.interop.CapturedWork;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeDevice;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** This package's side of {@code CUdeviceptr.of(array)} and its like. */
final class Adapters extends ObjectAccess {
    @Override
    public KernelAccess kernels() {
        return KernelAdapters.INSTANCE;
    }

    @Override
    public long contextOf(String backend, Device device) {
        return expect(backend, device, device).resource.with(device, NativeDevice::driverContext);
    }

    @Override
    public long deviceOf(String backend, Device device) {
        return expect(backend, device, device).resource.with(device, NativeDevice::driverHandle);
    }

    @Override
    public long streamOf(String backend, CommandQueue queue) {
        expect(backend, Objects.requireNonNull(queue, "queue").device(), queue);
        Capture.refuse("Work through a queue's raw handle");
        return queue.with(NativeQueue::driverStream);
    }

    @Override
    public long eventOf(String backend, DeviceEvent event) {
        expect(backend, Objects.requireNonNull(event, "event").device(), event);
        return event.with(NativeQueue::driverHandle);
    }

    @Override
    public long memoryOf(String backend, DeviceArray<?> array) {
        expect(backend, Objects.requireNonNull(array, "array").device(), array);
        return array.expose();
    }

    @Override
    public long borrowedMemoryOf(String backend, DeviceArray<?> array) {
        expect(backend, Objects.requireNonNull(array, "array").device(), array);
        return array.driverHandle();
    }

    @Override
    public CommandQueue.Borrow borrow(CommandQueue queue, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
        return new CommandQueue.Borrow(queue, readOnly, written);
    }

    @Override
    public Runnable time(CommandQueue queue, String name) {
        return Profiling.time(queue, name);
    }

    @Override
    public @Nullable CapturedWork captureOf(CommandQueue queue, String work) {
        return Capture.of(queue, work);
    }

    @Override
    public DeviceArray<?> token(Device device, Resource owner) {
        Layout layout = Layouts.ofArray(byte[].class, device.info().backend());
        long token = device.resource.with(device, NativeArray::token);
        return new DeviceArray<>(device, byte[].class, layout, token, 1, owner, Resource.Kind.OTHER);
    }

    @Override
    public <A> DeviceArray<A> share(DeviceArray<A> array) {
        return new DeviceArray<>(array);
    }

    @Override
    public Resource resourceOf(Device device) {
        return device.resource;
    }

    @Override
    public CommandQueue queue(String backend, Device device, long stream) {
        return expect(backend, device, device)
                .resource
                .with(device, handle -> new CommandQueue(device, NativeQueue.adopt(handle, stream), false));
    }

    @Override
    public <A> DeviceArray<A> array(String backend, Device device, long memory, Class<A> type, long length) {
        Layout layout =
                Layouts.ofArray(type, expect(backend, device, device).info().backend());
        return device.resource.with(device, handle -> {
            long array = NativeArray.adopt(handle, memory, layout.bytes(length));
            return new DeviceArray<>(device, type, layout, array, length);
        });
    }

    private static Device expect(String backend, Device device, Object what) {
        if (!Objects.requireNonNull(device, "device").info().id().startsWith(backend)) {
            throw new IllegalArgumentException(what + " has no " + backend + " handle. Ask info().backend() first.");
        }
        return device;
    }
}
