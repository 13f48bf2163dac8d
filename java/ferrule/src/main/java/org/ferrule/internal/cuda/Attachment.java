package org.ferrule.internal.cuda;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ferrule.CommandQueue;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.CUstream;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.life.Resource;

/** Ties a library's handle to a queue: its work goes there, one call at a time, and it is closed with the device. */
public final class Attachment {
    final CommandQueue queue;
    final CUcontext context;
    final Resource resource;
    final Lock lock = new ReentrantLock();
    private final String name;

    /** Takes charge of a handle from {@link #create}. */
    public <H> Attachment(
            Object owner, CommandQueue queue, H handle, BiConsumer<H, CUstream> setStream, Consumer<H> destroy) {
        this.queue = queue;
        this.name = owner.getClass().getSimpleName() + " on "
                + queue.device().info().id();
        CUdevice gpu = CUdevice.of(queue.device());
        // A reference of its own, since the cleaner may destroy the handle while another thread closes the device.
        CUcontext retained = CU.cuDevicePrimaryCtxRetain(gpu);
        this.context = retained;
        Resource.Disposal disposal = unused -> {
            try {
                within(retained, () -> destroy.accept(handle));
            } finally {
                CU.cuDevicePrimaryCtxRelease(gpu);
            }
        };
        Resource device = ObjectAccess.get().resourceOf(queue.device());
        this.resource = Resource.of(owner, 1, disposal, device, Resource.Kind.LIBRARY_HANDLE);
        try (Work work = begin("on")) {
            work.start();
            setStream.accept(handle, CUstream.of(queue));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Makes a handle with the context of a queue's device current. It refuses a queue that is closed, or OpenCL's. */
    @SuppressWarnings("try") // The borrow holds the queue, and so its context.
    public static <H> H create(CommandQueue queue, Supplier<H> create) {
        CUstream.of(queue);
        try (CommandQueue.Borrow held = queue.borrow()) {
            CU.cuCtxPushCurrent(CUcontext.of(queue.device()));
            try {
                return create.get();
            } finally {
                CU.cuCtxPopCurrent();
            }
        }
    }

    /** Begins a call. The method's name is for messages. */
    public Work begin(String method) {
        resource.acquire(this);
        return new Work(this, method);
    }

    public void checkOpen() {
        resource.checkOpen(this);
    }

    public void close() {
        resource.close();
    }

    @Override
    public String toString() {
        return name;
    }

    private static void within(CUcontext context, Runnable calls) {
        CU.cuCtxPushCurrent(context);
        try {
            calls.run();
        } finally {
            CU.cuCtxPopCurrent();
        }
    }
}
