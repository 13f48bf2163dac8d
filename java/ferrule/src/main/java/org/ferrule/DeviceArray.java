package org.ferrule;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import org.ferrule.internal.failure.Marks;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.launch.Launch;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An array in a device's memory, or a view of part of one.
 *
 * <p>Work on it runs in the order it was issued: a download sees every launch before it. {@code upload} and
 * {@code download} return when the host's side of the copy is done, so its elements can be changed or read at once. If
 * the thread is interrupted while they wait for earlier work, they copy nothing and throw
 * {@link org.ferrule.error.WaitInterruptedException}. All other work is only enqueued.
 *
 * <p>If a Java kernel has failed, downloading what it could have written throws that kernel's exception. So does downloading
 * what later work has computed from that, until it is overwritten.
 *
 * @param <A> the Java array type of the same elements, such as {@code float[]}, or {@code Body[]} for a record
 */
public final class DeviceArray<A> implements AutoCloseable {
    /** The longest array that every JVM can make. */
    private static final int LONGEST_JAVA_ARRAY = Integer.MAX_VALUE - 8;

    private static final class None {
        static final DeviceArray<?> INSTANCE = new DeviceArray<>(byte[].class);
    }

    /** Its bytes, as far as the failures of Java kernels are concerned. */
    final Span span;

    /** It is null only for {@link #none()}. */
    private final @Nullable Device device;

    private final Class<A> type;
    private final Layout layout;
    /** Shared by all views of one allocation, and owned by the first. */
    private final Resource resource;

    private final @Nullable DeviceArray<?> parent;
    private final long key;
    private final long offset;
    private final long length;
    private final boolean isUntyped;
    private volatile boolean closed;
    /** What {@link #driverHandle} returns, or 0 before its first call. It never changes after that. */
    private volatile long driverHandle;

    DeviceArray(Device device, Class<A> type, Layout layout, long handle, long length) {
        this(device, type, layout, handle, length, device.resource, Resource.Kind.ARRAY);
    }

    /** The last two are as for {@link Resource#of}. */
    DeviceArray(
            Device device, Class<A> type, Layout layout, long handle, long length, Resource owner, Resource.Kind kind) {
        this.device = device;
        this.type = type;
        this.layout = layout;
        this.parent = null;
        this.key = NativeArray.key(handle);
        this.offset = 0;
        this.isUntyped = false;
        this.length = length;
        this.span = new Span(new Marks(), 0, byteSize());
        this.resource = Resource.of(this, handle, NativeArray::free, owner, kind, layout.bytes(length));
    }

    /** Makes an array that holds a use of another's memory, and so stays open when the other is closed. */
    DeviceArray(DeviceArray<A> shared) {
        this.device = shared.device();
        this.type = shared.type;
        this.layout = shared.layout;
        this.parent = null;
        this.key = shared.key;
        this.offset = shared.offset;
        this.length = shared.length;
        this.isUntyped = shared.isUntyped;
        this.span = shared.span;
        this.resource =
                Resource.of(this, shared.acquire(), handle -> shared.release(), device.resource, Resource.Kind.OTHER);
    }

    private DeviceArray(
            DeviceArray<?> parent, Class<A> type, Layout layout, long offset, long length, boolean isUntyped) {
        parent.checkOpen();
        this.isUntyped = isUntyped;
        this.device = parent.device;
        this.type = type;
        this.layout = layout;
        this.parent = parent;
        this.key = parent.key;
        this.offset = offset;
        this.length = length;
        this.span = new Span(parent.span.marks(), offset, offset + byteSize());
        this.resource = parent.resource;
    }

    private DeviceArray(Class<A> type) {
        this.device = null;
        this.type = type;
        this.layout = Layouts.ofArray(type, Backend.CUDA);
        this.parent = null;
        this.key = 0;
        this.offset = 0;
        this.length = 0;
        this.isUntyped = true;
        this.span = new Span(new Marks(), 0, 0);
        this.resource = Resource.of(this, 0, handle -> {}, null, Resource.Kind.OTHER);
        this.closed = true;
    }

    /** Returns what a kernel takes for a null pointer. It belongs to no device, and has no other use. */
    @SuppressWarnings("unchecked") // It has no elements.
    public static <A> DeviceArray<A> none() {
        return (DeviceArray<A>) None.INSTANCE;
    }

    /** Returns the device that holds this array. */
    public Device device() {
        if (device == null) {
            throw unusable();
        }
        return device;
    }

    /** Returns the Java array type of the same elements. */
    public Class<A> type() {
        return type;
    }

    /** Returns the number of elements. */
    public long length() {
        return length;
    }

    /** Returns the size in bytes. */
    public long byteSize() {
        return length * layout.size();
    }

    /**
     * Returns a view of the elements from {@code from} up to {@code to}. It is closed when this array is. A kernel
     * gets a copy of a slice that does not start at a multiple of {@link DeviceInfo#sliceAlignment}.
     */
    public DeviceArray<A> slice(long from, long to) {
        Objects.checkFromToIndex(from, to, length);
        return new DeviceArray<>(this, type, layout, offset + from * layout.size(), to - from, isUntyped);
    }

    /** Returns a view of the same bytes as another type, such as {@code int[].class}. It is closed when this is. */
    public <B> DeviceArray<B> as(Class<B> type) {
        Layout other = Layouts.ofArray(type, device().info().backend());
        if (offset % other.size() != 0 || byteSize() % other.size() != 0) {
            throw new IllegalArgumentException(this + " has " + byteSize() + " bytes from byte " + offset + ", but as "
                    + type.getTypeName() + " both must be multiples of " + other.size() + ".");
        }
        return new DeviceArray<>(this, type, other, offset, byteSize() / other.size(), false);
    }

    /**
     * Returns a view that a kernel takes for any pointer, whatever its element type and its length. Only its alignment is
     * checked. It is closed when this array is.
     */
    public DeviceArray<?> untyped() {
        return isNone() ? this : new DeviceArray<>(this, type, layout, offset, length, true);
    }

    /** Returns a copy of the elements in a new Java array. */
    public A download() {
        checkOpen();
        if (length > LONGEST_JAVA_ARRAY) {
            throw new IllegalArgumentException(this + " is too long for a Java array. Use slices or a HostBuffer.");
        }
        return download(type.cast(Array.newInstance(layout.type(), (int) length)));
    }

    /** Copies the elements into a Java array of the same length, and returns that. */
    public A download(A target) {
        download(0, target, 0, sameLength(target));
        return target;
    }

    /** Copies {@code count} elements from the index {@code from} into a Java array, at its index {@code to}. */
    public void download(long from, A target, int to, int count) {
        Transfers.withArray(range(from, target, to, count), false, target, to);
    }

    /** Copies the structs into a buffer of the same record, back end and length. */
    public void download(RecordBuffer<?> target) {
        download(memoryOf(target));
    }

    /** Copies the bytes into a buffer of the same size. */
    public void download(HostBuffer target) {
        Transfers.withBuffer(this, false, target);
    }

    /** The reverse of {@link #upload(Buffer)}. */
    public void download(Buffer target) {
        NioTransfers.copy(this, false, target);
    }

    /**
     * Writes the bytes to a file from a position on, as they lie on the device. The channel's own position stays where it is.
     *
     * @throws IOException if the file cannot be written. A part of the bytes may be in it then.
     */
    public void download(FileChannel target, long position) throws IOException {
        new FileTransfer(this, false, target, position).run();
    }

    /**
     * Enqueues a copy into a buffer of the same size, whose accessors then wait for it. On a device with memory of its
     * own, only a buffer from its {@link Device#allocatePinned} is copied asynchronously, and any other at once.
     */
    public DeviceEvent downloadAsync(CommandQueue queue, HostBuffer target) {
        return Transfers.start(queue, this, false, target);
    }

    /** Replaces the elements by those of a Java array of the same length. */
    public void upload(A source) {
        upload(source, 0, 0, sameLength(source));
    }

    /** Copies {@code count} elements from a Java array's index {@code from} to the index {@code to} of this one. */
    public void upload(A source, int from, long to, int count) {
        Transfers.withArray(range(to, source, from, count), true, source, from);
    }

    /** Replaces the structs by those of a buffer of the same record, back end and length. */
    public void upload(RecordBuffer<?> source) {
        upload(memoryOf(source));
    }

    /** Replaces the bytes by those of a buffer of the same size. */
    public void upload(HostBuffer source) {
        Transfers.withBuffer(this, true, source);
    }

    /**
     * Replaces the elements by those from a buffer's position to its limit, which both stay where they are. It is a
     * buffer of this array's element type in either byte order, or a {@code ByteBuffer} in the native one.
     */
    public void upload(Buffer source) {
        NioTransfers.copy(this, true, source);
    }

    /**
     * Replaces the bytes by those of a file from a position on, as they lie there. Every device that Ferrule runs on is
     * little-endian. The array may have any size, and no copy of it is made on the host. The channel's own position stays where it is.
     *
     * @throws java.io.EOFException if the file is too short, with both lengths. The array is then unchanged.
     * @throws IOException if the file cannot be read. A part of the array may have been replaced then.
     */
    public void upload(FileChannel source, long position) throws IOException {
        new FileTransfer(this, true, source, position).run();
    }

    /** The reverse of {@link #downloadAsync}. The buffer may be closed at once. */
    public DeviceEvent uploadAsync(CommandQueue queue, HostBuffer source) {
        return Transfers.start(queue, this, true, source);
    }

    /** Sets each element to a value that the element type holds exactly, on the default queue. */
    public void fill(Object value) {
        fill(device().defaultQueue(), value);
    }

    /** Sets each element to a value that the element type holds exactly. The value may be a record. */
    public void fill(CommandQueue queue, Object value) {
        if (!(layout instanceof Layout.Scalar scalar)) {
            RecordTransfers.fill(queue, this, Objects.requireNonNull(value, "value"));
            return;
        }
        long bits = scalar.element.convert(value);
        Capture capture = Capture.of(Objects.requireNonNull(queue, "queue"), "A fill");
        if (capture != null) {
            capture.recording.fill(this, bits);
            return;
        }
        enqueue(queue, (stream, array) -> {
            NativeArray.fill(stream, array, offset, byteSize(), bits, layout.size());
            return 0;
        });
        span.clear();
    }

    /** Like {@link #copyTo(CommandQueue, DeviceArray)}, on this array's device's default queue. */
    public void copyTo(DeviceArray<A> target) {
        copyTo(device().defaultQueue(), target);
    }

    /**
     * Copies the elements into an array of the same length that does not overlap this one.
     *
     * <p>The target may belong to another {@link Device}, of either back end, and the queue to either of the two. The copy stands in
     * the order of both arrays. It is enqueued if both are CUDA devices that can reach each other's memory. Otherwise it goes through
     * the host, and is done when this returns. Either way, it throws as a download would if a Java kernel has failed.
     */
    public void copyTo(CommandQueue queue, DeviceArray<A> target) {
        checkLike(target);
        Objects.requireNonNull(queue, "queue");
        if (target.device() != device()) {
            CrossDeviceCopies.copy(queue, this, target);
            return;
        }
        Capture capture = Capture.of(queue, "A copy");
        if (capture != null) {
            capture.recording.copy(this, target);
            return;
        }
        long to = target.acquire();
        try {
            enqueue(queue, (stream, from) -> {
                NativeArray.copy(stream, from, offset, to, target.offset, byteSize());
                return 0;
            });
            target.span.copyFrom(span);
        } finally {
            target.release();
        }
    }

    /**
     * Closes this array and its views. Unless it is a view itself, the memory goes back to the device's pool, as soon
     * as pending work is done with it. It waits for nothing, and closing twice does nothing.
     */
    @Override
    public void close() {
        closed = true;
        if (parent == null) {
            resource.close();
        }
    }

    @Override
    public String toString() {
        return isNone()
                ? "DeviceArray.none()"
                : "DeviceArray " + layout + "[" + length + "] on "
                        + device().info().id();
    }

    /** A native call on a queue and an array, which returns a new event or 0. */
    interface Work {
        long enqueue(long queue, long array);
    }

    long enqueue(CommandQueue queue, Work work) {
        Objects.requireNonNull(queue, "queue");
        long array = acquire();
        try {
            long stream = queue.acquire();
            try {
                return work.enqueue(stream, array);
            } finally {
                queue.release();
            }
        } finally {
            release();
        }
    }

    void checkLike(DeviceArray<?> target) {
        if (Objects.requireNonNull(target, "target").type != type || target.length != length) {
            throw new IllegalArgumentException(
                    this + " cannot be copied to " + target + ". Their sizes and types differ.");
        }
    }

    Layout layout() {
        return layout;
    }

    /** Returns the first byte's place in the allocation. */
    long offset() {
        return offset;
    }

    /** Returns what a launch names the array by. */
    long key() {
        return key;
    }

    boolean isNone() {
        return device == null;
    }

    boolean isUntyped() {
        return isUntyped;
    }

    void addTo(Launch launch) {
        if (isNone()) {
            launch.addNull();
            return;
        }
        checkOpen();
        if (isUntyped) {
            launch.addUntyped(key, offset, byteSize());
        } else if (layout instanceof Layout.Scalar scalar) {
            launch.addArray(scalar.element, key, offset, byteSize());
        } else {
            launch.addRecords(layout.alignment(), key, offset, byteSize());
        }
    }

    long acquire() {
        checkOpen();
        return resource.acquire(this);
    }

    /** Returns the driver's handle for other code to use. From now on the memory is neither pooled nor collected. */
    long expose() {
        long handle = acquire();
        try {
            resource.keep();
            Completion.joinWhile(() -> NativeArray.expose(handle));
            return NativeArray.driverHandle(handle, offset, byteSize());
        } finally {
            release();
        }
    }

    /** Returns the driver's handle, for work that a {@link CommandQueue.Borrow} brings into the order. */
    long driverHandle() {
        checkOpen();
        if (driverHandle == 0) {
            driverHandle = resource.with(this, handle -> NativeArray.driverHandle(handle, offset, byteSize()));
        }
        return driverHandle;
    }

    void release() {
        resource.release();
    }

    void checkOpen() {
        for (DeviceArray<?> view = this; view != null; view = view.parent) {
            if (view.closed || resource.isClosed()) {
                throw unusable();
            }
        }
    }

    private IllegalStateException unusable() {
        return isNone()
                ? new IllegalStateException(this + " stands for a null pointer, and can only be passed to a kernel.")
                : Resource.closed(this);
    }

    private HostBuffer memoryOf(RecordBuffer<?> buffer) {
        if (Objects.requireNonNull(buffer, "buffer").layout != layout || buffer.length() != length) {
            throw new IllegalArgumentException(this + " cannot be copied from or to a " + buffer + ".");
        }
        return buffer.memory();
    }

    /** Generics do not stop another type at run time, and native code would take it for ours. */
    private int lengthOf(A array) {
        if (Objects.requireNonNull(array, "array").getClass() != type) {
            throw new IllegalArgumentException(
                    this + " cannot be copied from or to a " + array.getClass().getTypeName() + ".");
        }
        return Array.getLength(array);
    }

    private int sameLength(A array) {
        int other = lengthOf(array);
        if (other != length) {
            throw new IllegalArgumentException(
                    this + " has another length than the Java array's " + other + ". Give a range, or take a slice.");
        }
        return other;
    }

    private DeviceArray<A> range(long start, A array, int arrayStart, int count) {
        Objects.checkFromIndexSize(arrayStart, count, lengthOf(array));
        Objects.checkFromIndexSize(start, count, length);
        return count == length ? this : slice(start, start + count);
    }
}
