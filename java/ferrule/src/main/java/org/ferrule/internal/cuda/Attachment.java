package org.ferrule.internal.cuda;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ferrule.CommandQueue;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.CUstream;
import org.ferrule.internal.interop.CapturedWork;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** Ties a library's handle to a queue: its work goes there, one call at a time, and it is closed with the device. */
public final class Attachment {
    /**
     * A library waits for the whole context when it destroys a handle, which breaks any stream capture in that context. So a
     * captured call holds this lock for reading, and a handle is destroyed under the lock for writing.
     */
    static final ReadWriteLock CAPTURES = new ReentrantReadWriteLock();

    final CommandQueue queue;
    final CUcontext context;
    final Resource resource;
    final Lock lock = new ReentrantLock();
    /** The queue's stream. */
    final CUstream stream;

    final Consumer<CUstream> setStream;
    /**
     * Stands for the handle's own buffers in the order of work, since a graph that uses them can be replayed on any queue.
     * It is made for the first captured call, and guarded by {@link #lock}.
     */
    @Nullable
    DeviceArray<?> token;

    /** The workspace that calls reuse. It is guarded by {@link #lock}, and is one of {@link #owned}. */
    private @Nullable Workspace workspace;

    /** The arrays that are closed with the handle. */
    private final Set<DeviceArray<?>> owned;

    private final String name;

    /** Takes charge of a handle from {@link #create}. */
    public <H> Attachment(
            Object owner, CommandQueue queue, H handle, BiConsumer<H, CUstream> setStream, Consumer<H> destroy) {
        this.queue = queue;
        this.stream = CUstream.of(queue);
        this.setStream = it -> setStream.accept(handle, it);
        this.name = owner.getClass().getSimpleName() + " on "
                + queue.device().info().id();
        CUdevice gpu = CUdevice.of(queue.device());
        // A reference of its own, since the cleaner may destroy the handle while another thread closes the device.
        CUcontext retained = CU.cuDevicePrimaryCtxRetain(gpu);
        this.context = retained;
        Set<DeviceArray<?>> arrays = ConcurrentHashMap.newKeySet();
        this.owned = arrays;
        Resource.Disposal disposal = unused -> {
            arrays.forEach(DeviceArray::close);
            CAPTURES.writeLock().lock();
            try {
                within(retained, () -> {
                    destroy.accept(handle);
                    return handle;
                });
            } finally {
                CAPTURES.writeLock().unlock();
                CU.cuDevicePrimaryCtxRelease(gpu);
            }
        };
        Resource device = ObjectAccess.get().resourceOf(queue.device());
        this.resource = Resource.of(this, 1, disposal, device, Resource.Kind.LIBRARY_HANDLE);
        resource.acquire(this);
        try (Work work = new Work(this, owner.getClass().getSimpleName() + ".on", null)) {
            work.start();
            setStream.accept(handle, stream);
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
            return within(CUcontext.of(queue.device()), create);
        }
    }

    /** Begins a call. The method's name is for messages and profiles. */
    public Work begin(String method) {
        CapturedWork capture = ObjectAccess.get().captureOf(queue, method);
        resource.acquire(this);
        return new Work(this, method, capture);
    }

    /** Throws if this thread is capturing. {@code reason} follows "because it". */
    public void refuseCapture(String method, String reason) {
        checkOpen();
        if (ObjectAccess.get().captureOf(queue, method) != null) {
            throw notCapturable(method, reason);
        }
    }

    /** Returns an array of the same elements, which lasts as long as the handle does, even if the given one is closed. */
    public <A> DeviceArray<A> keepAlive(DeviceArray<A> array) {
        DeviceArray<A> shared = ObjectAccess.get().share(array);
        owned.add(shared);
        return shared;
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

    /** Returns the workspace that calls reuse, with at least {@code bytes} bytes. The caller holds {@link #lock}. */
    Workspace workspace(long bytes) {
        Workspace old = workspace;
        if (old != null && old.array().length() >= bytes) {
            return old;
        }
        Workspace larger = Workspace.of(queue.device().allocateUninitialized(byte[].class, bytes));
        workspace = larger;
        owned.add(larger.array());
        if (old != null) {
            owned.remove(old.array());
            old.array().close();
        }
        return larger;
    }

    static IllegalStateException notCapturable(String method, String reason) {
        return new IllegalStateException(method + " cannot be captured, because it " + reason + ".");
    }

    /** Makes calls with a context current, and then restores the one that the thread had. */
    static <T> T within(CUcontext context, Supplier<T> calls) {
        CU.cuCtxPushCurrent(context);
        try {
            return calls.get();
        } finally {
            CU.cuCtxPopCurrent();
        }
    }
}
