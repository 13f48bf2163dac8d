package org.ferrule.internal.interop;

import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceEvent;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What the C API's adapters need of the object API: the driver's handles behind objects, and objects around handles.
 * Each method refuses an object that is closed, or of another back end than the one that it is given.
 */
public abstract class ObjectAccess {
    private static volatile @Nullable ObjectAccess instance;

    /** Called by {@link Device} as it is initialised. */
    public static void set(ObjectAccess access) {
        instance = access;
    }

    public static ObjectAccess get() {
        if (instance == null) {
            try {
                MethodHandles.lookup().ensureInitialized(Device.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("Device", e);
            }
        }
        return Objects.requireNonNull(instance);
    }

    public abstract KernelAccess kernels();

    public abstract long contextOf(String backend, Device device);

    public abstract long deviceOf(String backend, Device device);

    public abstract long streamOf(String backend, CommandQueue queue);

    public abstract long eventOf(String backend, DeviceEvent event);

    public abstract long memoryOf(String backend, DeviceArray<?> array);

    /** Like {@link #memoryOf}, for a handle that is used only within a {@link #borrow}. The array can still be pooled. */
    public abstract long borrowedMemoryOf(String backend, DeviceArray<?> array);

    public abstract CommandQueue.Borrow borrow(
            CommandQueue queue, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written);

    /** If a profile is running, this starts to time the work that other code puts on a queue. It returns what ends that. */
    public abstract Runnable time(CommandQueue queue, String name);

    /** Returns the capture that takes this thread's work on a queue, or null. {@code work} names it in messages. */
    public abstract @Nullable CapturedWork captureOf(CommandQueue queue, String work);

    /** Returns an array that stands for {@code owner} in the order of work, and is closed with it. It has no memory. */
    public abstract DeviceArray<?> token(Device device, Resource owner);

    /** Returns another array of the same elements, in the same order of work. The memory stays until both are closed. */
    public abstract <A> DeviceArray<A> share(DeviceArray<A> array);

    public abstract Resource resourceOf(Device device);

    public abstract CommandQueue queue(String backend, Device device, long stream);

    public abstract <A> DeviceArray<A> array(String backend, Device device, long memory, Class<A> type, long length);
}
