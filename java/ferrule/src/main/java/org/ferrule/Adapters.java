package org.ferrule;

import java.util.List;
import java.util.Objects;
import org.ferrule.internal.NativeArray;
import org.ferrule.internal.NativeDevice;
import org.ferrule.internal.NativeQueue;
import org.ferrule.internal.ObjectAccess;
import org.ferrule.internal.Resource;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;

/** This package's side of {@code CUdeviceptr.of(array)} and its like. */
final class Adapters extends ObjectAccess {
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
        long handle = array.acquire();
        try {
            return NativeArray.driverHandle(handle, array.offset(), array.byteSize());
        } finally {
            array.release();
        }
    }

    @Override
    public CommandQueue.Borrow borrow(CommandQueue queue, List<DeviceArray<?>> arrays, int read) {
        return new CommandQueue.Borrow(queue, arrays, read);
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
        if (!Objects.requireNonNull(device, "device").info().id().startsWith(backend + ":")) {
            throw new IllegalArgumentException(what + " has no " + backend + " handle. Ask info().backend() first.");
        }
        return device;
    }
}
