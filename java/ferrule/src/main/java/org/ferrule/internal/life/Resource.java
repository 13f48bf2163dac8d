package org.ferrule.internal.life;

import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.Library;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of one native handle.
 *
 * <p>One word holds a closed bit and a count of uses, of which being open is one. The race between use and close is
 * settled there: a use that comes first keeps the handle alive, one that comes second throws, and whoever ends the last
 * use frees. So {@link #close} waits for no other user.
 *
 * <p>A resource never refers to its owner, the object that the program holds: when that becomes unreachable, the
 * resource is closed for it. For a device and its objects that can take long, so it happens on a thread of that device.
 */
public final class Resource {
    /** What to do with the handle. It must not refer to the owner. */
    public interface Disposal {
        /** Runs once, after the last use. */
        void free(long handle);

        /** Runs once, when new uses have been shut out, and before the children are closed. */
        default void closing(long handle, boolean abandoned) {}
    }

    /** What a resource is counted as. */
    public enum Kind {
        DEVICE("Device"),
        QUEUE("CommandQueue"),
        ARRAY("DeviceArray"),
        IMAGE("DeviceImage"),
        HOST_BUFFER("HostBuffer"),
        LIBRARY_HANDLE("CublasHandle, CusolverHandle, SparseMatrix, CurandGenerator or CufftPlan"),
        PROGRAM(null),
        OTHER(null);

        /** What the log calls one that is never closed, or null if that is no mistake. */
        final @Nullable String leakName;

        Kind(@Nullable String leakName) {
            this.leakName = leakName;
        }
    }

    public static final Cleaner CLEANER = Cleaner.create();

    private static final int CLOSED = Integer.MIN_VALUE;
    private static final VarHandle STATE = stateHandle();

    private final long handle;
    private final Disposal disposal;
    private final @Nullable Resource parent;
    /** Closes the abandoned objects of one device. It is null for what belongs to no device. */
    private final @Nullable Executor reaper;

    private final Kind kind;
    private final long bytes;
    private final @Nullable Throwable site;
    private volatile int state = 1;
    private volatile boolean isKept;
    private volatile Cleaner.@Nullable Cleanable cleanable;

    // Both are guarded by this.
    private @Nullable Set<Resource> children;
    private boolean childrenClosed;

    private Resource(long handle, Disposal disposal, @Nullable Resource parent, Kind kind, long bytes) {
        this.handle = handle;
        this.disposal = disposal;
        this.parent = parent;
        this.reaper = parent != null ? parent.reaper : kind == Kind.DEVICE ? Daemons.onDemand("ferrule-cleaner") : null;
        this.kind = kind;
        this.bytes = bytes;
        this.site = kind.leakName == null ? null : Leaks.site();
    }

    /** Takes charge of a handle that stands for no memory worth counting. */
    public static Resource of(Object owner, long handle, Disposal disposal, @Nullable Resource parent, Kind kind) {
        return of(owner, handle, disposal, parent, kind, 0);
    }

    /**
     * Takes charge of a handle.
     *
     * @param parent closes this when it is closed, or at once if it has been
     */
    public static Resource of(
            Object owner, long handle, Disposal disposal, @Nullable Resource parent, Kind kind, long bytes) {
        Resource resource = new Resource(handle, disposal, parent, kind, bytes);
        try {
            resource.cleanable = CLEANER.register(owner, resource::abandon);
            if (parent != null && !parent.adopt(resource)) {
                resource.close();
            }
            return resource;
        } finally {
            Reference.reachabilityFence(owner);
        }
    }

    /** Begins a use, which {@link #release} must end, and returns the handle. */
    public long acquire(Object owner) {
        try {
            for (int seen = state; seen > 0; seen = state) {
                if (STATE.weakCompareAndSet(this, seen, seen + 1)) {
                    return handle;
                }
            }
            throw closed(owner);
        } finally {
            // Or the cleaner could close the owner in the middle of its own method.
            Reference.reachabilityFence(owner);
        }
    }

    /** Runs an action on the handle, within a use. */
    public <T> T with(Object owner, LongFunction<T> action) {
        long acquired = acquire(owner);
        try {
            return action.apply(acquired);
        } finally {
            release();
        }
    }

    /** Begins a use even if this is closed, as long as another use lasts. Returns 0 once the handle is freed. */
    public long retain() {
        for (int seen = state; seen != CLOSED; seen = state) {
            if (STATE.weakCompareAndSet(this, seen, seen + 1)) {
                return handle;
            }
        }
        return 0;
    }

    /** Ends a use. */
    public void release() {
        if ((int) STATE.getAndAdd(this, -1) == (CLOSED | 1)) {
            free();
        }
    }

    /** Stops the collector from closing this or its parents, because other code uses the handle without the owner. */
    public void keep() {
        isKept = true;
    }

    public void checkOpen(Object owner) {
        if (isClosed()) {
            throw closed(owner);
        }
    }

    public boolean isClosed() {
        return state < 0;
    }

    public void close() {
        close(false);
    }

    /** Returns the number and the bytes of the open children of each kind. */
    public synchronized Map<Kind, LongSummaryStatistics> census() {
        Set<Resource> open = children == null ? Set.of() : children;
        return open.stream().collect(Collectors.groupingBy(it -> it.kind, Collectors.summarizingLong(it -> it.bytes)));
    }

    /** Returns the exception for a use of something that is closed. */
    public static IllegalStateException closed(Object what) {
        return new IllegalStateException(what + " is closed.");
    }

    private void close(boolean abandoned) {
        if ((int) STATE.getAndBitwiseOr(this, CLOSED) < 0) {
            return;
        }
        try {
            disposal.closing(handle, abandoned);
        } finally {
            disown().forEach(child -> child.close(abandoned));
            if (parent != null) {
                parent.forget(this);
            }
            Cleaner.Cleanable registered = cleanable;
            if (registered != null) {
                registered.clean();
            }
            release();
        }
    }

    /** A failure is only logged, since the thread that ends the last use may have nothing to do with this resource. */
    private void free() {
        try {
            disposal.free(handle);
        } catch (FerruleException e) {
            Library.LOG.log(Level.WARNING, "Something was leaked, since its release failed.", e);
        }
    }

    private void abandon() {
        if (isClosed()) {
            return;
        }
        try {
            // Leaving an object for its device to close is no mistake, but a trace is asked for in order to find all.
            if (kind.leakName != null && (parent == null || site != null)) {
                Leaks.report(kind.leakName, site);
            }
        } finally {
            if (!isOrHasKept()) {
                closeAbandoned();
            }
        }
    }

    private void closeAbandoned() {
        if (reaper == null) {
            close(true);
        } else {
            reaper.execute(() -> close(true));
        }
    }

    private synchronized boolean isOrHasKept() {
        return isKept || (children != null && children.stream().anyMatch(Resource::isOrHasKept));
    }

    private synchronized boolean adopt(Resource child) {
        if (childrenClosed) {
            return false;
        }
        if (children == null) {
            children = new HashSet<>();
        }
        return children.add(child);
    }

    private synchronized void forget(Resource child) {
        if (children != null) {
            children.remove(child);
        }
    }

    private synchronized Iterable<Resource> disown() {
        Iterable<Resource> disowned = children == null ? List.of() : children;
        children = null;
        childrenClosed = true;
        return disowned;
    }

    private static VarHandle stateHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Resource.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Resource.state", e);
        }
    }
}
