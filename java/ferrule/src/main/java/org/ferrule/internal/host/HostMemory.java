package org.ferrule.internal.host;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a {@code HostBuffer} and its slices, reached through direct {@code ByteBuffer} windows.
 *
 * <p>Closing gives the pages back, but each window keeps the addresses mapped until it is collected. So an access that
 * races with the close, or goes through a window that escaped, may see zeros but cannot fault, and accessors need take
 * no use.
 */
public final class HostMemory {
    private static final int WINDOW_BITS = 30;
    private static final long WINDOW = 1L << WINDOW_BITS;

    private final long address;
    private final long size;
    private final Lifetime lifetime = new Lifetime();
    /** Null for memory that others own. */
    private final @Nullable Resource resource;

    private final @Nullable Resource pinnedBy;
    /** Each window covers 1 GiB and overlaps the next by 8 bytes, so that every value lies whole in one of them. */
    private final ByteBuffer[] windows;

    /** Whether this is pinned memory that stays resident after it is closed, until its windows are collected. */
    private final boolean staysResident;

    private final boolean foreign;
    private boolean reused;
    /** What the C API knows about the pointers in this memory, by their offsets. */
    private volatile @Nullable NavigableMap<Long, Object> notes;

    private HostMemory(long handle, long size, @Nullable Resource pinnedBy, Resource.Kind kind) {
        this.address = NativeHost.address(handle);
        this.size = size;
        this.pinnedBy = pinnedBy;
        this.windows = windows(handle, address, size);
        this.staysResident = pinnedBy != null && !NativeHost.canDiscard(handle);
        this.foreign = false;
        this.resource = Resource.of(this, handle, lifetime, pinnedBy, kind, size);
    }

    private HostMemory(long address, long size, ByteBuffer[] windows, boolean foreign) {
        this.address = address;
        this.size = size;
        this.pinnedBy = null;
        this.windows = windows;
        this.staysResident = false;
        this.foreign = foreign;
        this.resource = null;
    }

    /** Allocates zeroed memory. {@code mustClose} says whether leaving it to the collector is a mistake. */
    public static HostMemory allocate(long size, boolean mustClose) {
        Library.load();
        return new HostMemory(
                NativeHost.allocateDiscardable(checkSize(size)),
                size,
                null,
                mustClose ? Resource.Kind.HOST_BUFFER : Resource.Kind.OTHER);
    }

    /** Takes charge of memory that a device has pinned. It is closed with that device. */
    public static HostMemory pinned(long handle, long size, Resource device) {
        return new HostMemory(handle, size, device, Resource.Kind.HOST_BUFFER);
    }

    /** Views memory at an address, which is trusted. */
    public static HostMemory at(long address, long size) {
        if (address == 0) {
            throw new NullPointerException("The address is 0.");
        }
        Library.load();
        return new HostMemory(address, checkSize(size), windows(0, address, size), true);
    }

    /** Views the bytes at a direct buffer's position. */
    public static HostMemory in(ByteBuffer container, int size, int alignment) {
        if (!container.isDirect() || container.isReadOnly()) {
            throw new IllegalArgumentException("C needs a direct buffer that can be written, and this one is "
                    + (container.isDirect() ? "read-only." : "on the Java heap."));
        }
        if (container.remaining() < size) {
            throw new IllegalArgumentException(
                    "The buffer has " + container.remaining() + " bytes left, but " + size + " are needed.");
        }
        Library.load();
        ByteBuffer all = container.slice(container.position(), size);
        long address = NativeHost.addressOf(all);
        if (address % alignment != 0) {
            throw new IllegalArgumentException("The buffer's position is not aligned to " + alignment + " bytes.");
        }
        // The last window's slice keeps the container, and so its memory, reachable.
        ByteBuffer[] windows = windows(0, address, size);
        int last = windows.length - 1;
        windows[last] = all.slice(last << WINDOW_BITS, windows[last].capacity()).order(ByteOrder.nativeOrder());
        return new HostMemory(address, size, windows, false);
    }

    public static long checkSize(long size) {
        if (size < 0) {
            throw new IllegalArgumentException("A buffer cannot have " + size + " bytes.");
        }
        return size;
    }

    private static ByteBuffer[] windows(long handle, long address, long size) {
        ByteBuffer[] windows = new ByteBuffer[Math.toIntExact(size >> WINDOW_BITS) + 1];
        for (int i = 0; i < windows.length; i++) {
            long start = i * WINDOW;
            windows[i] = newWindow(handle, address + start, (int) Math.min(size - start, WINDOW + Long.BYTES));
        }
        return windows;
    }

    private static ByteBuffer newWindow(long handle, long address, int bytes) {
        ByteBuffer window = NativeHost.window(address, bytes).order(ByteOrder.nativeOrder());
        if (handle != 0) {
            long share = NativeHost.share(handle);
            Resource.CLEANER.register(window, () -> NativeHost.free(share));
        }
        return window;
    }

    public long address() {
        return address;
    }

    public long size() {
        return size;
    }

    public boolean isPinnedBy(Resource device) {
        return pinnedBy == device;
    }

    /** Returns whether this is only a view of an address, so that Java has no say in how long the memory lasts. */
    public boolean isForeign() {
        return foreign;
    }

    /** Closes all views of foreign memory that its owner has taken back. */
    public void revoke() {
        lifetime.closed = true;
    }

    /** Returns whether this is a {@code MemoryStack}'s block. Its parts are reused after their close, even if the block is held. */
    public boolean isReused() {
        return reused;
    }

    public void markReused() {
        reused = true;
    }

    /** Returns a view of the notes on a range. */
    public Map<Long, Object> notes(long from, long to) {
        NavigableMap<Long, Object> all = notes;
        return all == null ? Collections.emptyMap() : all.subMap(from, to);
    }

    /** Returns all notes, for adding one. */
    public synchronized NavigableMap<Long, Object> newNotes() {
        if (notes == null) {
            notes = new ConcurrentSkipListMap<>();
        }
        return notes;
    }

    public HostHistory history() {
        return lifetime.history;
    }

    /** Returns the window in which a value at this offset lies whole, at {@link #indexOf}. */
    public ByteBuffer windowAt(long offset) {
        return windows[(int) (offset >> WINDOW_BITS)];
    }

    public static int indexOf(long offset) {
        return (int) (offset & (WINDOW - 1));
    }

    /** Returns a new ByteBuffer over a range, which the caller may keep. */
    public ByteBuffer newWindow(long offset, int bytes, Object user) {
        ByteBuffer window = windowAt(offset);
        if (bytes <= window.capacity() - indexOf(offset)) {
            return window.slice(indexOf(offset), bytes).order(ByteOrder.nativeOrder());
        }
        long handle = acquire(user);
        try {
            return newWindow(handle, address + offset, bytes);
        } finally {
            release();
        }
    }

    /** Throws if this is closed, and waits for the copies that an access to the range conflicts with. */
    public void admit(long offset, long bytes, boolean write, Object user) {
        if (lifetime.closed) {
            throw Resource.closed(user);
        }
        lifetime.history.await(offset, bytes, write);
    }

    /** Keeps the pages for native code until {@link #release}. */
    public long acquire(Object user) {
        return resource == null ? 0 : resource.acquire(user);
    }

    /** Begins one more use. The caller must hold one already, so this works even after the close. */
    public void retain() {
        if (resource != null) {
            resource.retain();
        }
    }

    public void release() {
        try {
            if (resource != null) {
                resource.release();
            }
        } finally {
            // Memory that a ByteBuffer owns has no resource, and lasts only while its window is reachable.
            Reference.reachabilityFence(this);
        }
    }

    public void close() {
        if (resource != null && !resource.isClosed()) {
            resource.close();
            if (staysResident) {
                ClosedMemory.add(windows[0], size);
            }
        }
    }

    private static final class Lifetime implements Resource.Disposal {
        final HostHistory history = new HostHistory();
        /** Not volatile, so that a loop of accessors reads it once. A thread that misses it sees zeros at worst. */
        boolean closed;

        private boolean abandoned;

        @Override
        public void closing(long handle, boolean abandoned) {
            this.closed = true;
            this.abandoned = abandoned;
        }

        @Override
        public void free(long handle) {
            // Nobody closed an abandoned buffer, so a window that escaped keeps its contents.
            history.release(handle, !abandoned);
        }
    }
}
