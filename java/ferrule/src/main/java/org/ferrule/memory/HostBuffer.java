package org.ferrule.memory;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.host.HostMemory;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Bytes on the host, outside the Java heap, indexed by {@code long} and in the machine's byte order.
 *
 * <p>Every access is checked against the bounds and against {@link #close}, and first waits for any asynchronous copy
 * that it conflicts with. Values need not be aligned.
 */
public final class HostBuffer implements AutoCloseable {
    static {
        HostAccess.set(new Access());
    }

    private final HostMemory memory;
    private final @Nullable HostBuffer parent;
    private final long offset;
    private final long size;
    /** Not volatile, for the reason that {@link HostMemory} gives. */
    private boolean closed;

    private HostBuffer(HostMemory memory, @Nullable HostBuffer parent, long offset, long size) {
        this.memory = memory;
        this.parent = parent;
        this.offset = offset;
        this.size = size;
    }

    /** Allocates {@code size} zeroed bytes. {@code Device.allocatePinned} gives memory that a GPU copies faster. */
    public static HostBuffer allocate(long size) {
        return new HostBuffer(HostMemory.allocate(size, true), null, 0, size);
    }

    /**
     * Views memory that C owns, such as a managed allocation. The address and the size are trusted: an access to memory
     * that is not there ends the process. Closing the view frees nothing.
     */
    public static HostBuffer at(long address, long size) {
        return new HostBuffer(HostMemory.at(address, size), null, 0, size);
    }

    /** Returns the size in bytes. */
    public long size() {
        return size;
    }

    /** Returns the address, for C. Keep this buffer open and reachable while it is used. It waits for no copy. */
    public long address() {
        return memory.address() + admit(0, 0, false);
    }

    /** Returns a view of the bytes from {@code from} up to {@code to}. It is closed when this buffer is. */
    public HostBuffer slice(long from, long to) {
        Objects.checkFromToIndex(from, to, size);
        return new HostBuffer(memory, this, admit(from, 0, false), to - from);
    }

    /** Returns the byte at an offset in bytes. */
    public byte getByte(long byteOffset) {
        long at = admit(byteOffset, Byte.BYTES, false);
        return memory.windowAt(at).get(HostMemory.indexOf(at));
    }

    /** Writes a byte at an offset in bytes. */
    public void putByte(long byteOffset, byte value) {
        long at = admit(byteOffset, Byte.BYTES, true);
        memory.windowAt(at).put(HostMemory.indexOf(at), value);
    }

    /** Returns the short at an offset in bytes. */
    public short getShort(long byteOffset) {
        long at = admit(byteOffset, Short.BYTES, false);
        return memory.windowAt(at).getShort(HostMemory.indexOf(at));
    }

    /** Writes a short at an offset in bytes. */
    public void putShort(long byteOffset, short value) {
        long at = admit(byteOffset, Short.BYTES, true);
        memory.windowAt(at).putShort(HostMemory.indexOf(at), value);
    }

    /** Returns the char at an offset in bytes. */
    public char getChar(long byteOffset) {
        long at = admit(byteOffset, Character.BYTES, false);
        return memory.windowAt(at).getChar(HostMemory.indexOf(at));
    }

    /** Writes a char at an offset in bytes. */
    public void putChar(long byteOffset, char value) {
        long at = admit(byteOffset, Character.BYTES, true);
        memory.windowAt(at).putChar(HostMemory.indexOf(at), value);
    }

    /** Returns the int at an offset in bytes. */
    public int getInt(long byteOffset) {
        long at = admit(byteOffset, Integer.BYTES, false);
        return memory.windowAt(at).getInt(HostMemory.indexOf(at));
    }

    /** Writes an int at an offset in bytes. */
    public void putInt(long byteOffset, int value) {
        long at = admit(byteOffset, Integer.BYTES, true);
        memory.windowAt(at).putInt(HostMemory.indexOf(at), value);
    }

    /** Returns the long at an offset in bytes. */
    public long getLong(long byteOffset) {
        long at = admit(byteOffset, Long.BYTES, false);
        return memory.windowAt(at).getLong(HostMemory.indexOf(at));
    }

    /** Writes a long at an offset in bytes. */
    public void putLong(long byteOffset, long value) {
        long at = admit(byteOffset, Long.BYTES, true);
        memory.windowAt(at).putLong(HostMemory.indexOf(at), value);
    }

    /** Returns the float at an offset in bytes. */
    public float getFloat(long byteOffset) {
        long at = admit(byteOffset, Float.BYTES, false);
        return memory.windowAt(at).getFloat(HostMemory.indexOf(at));
    }

    /** Writes a float at an offset in bytes. */
    public void putFloat(long byteOffset, float value) {
        long at = admit(byteOffset, Float.BYTES, true);
        memory.windowAt(at).putFloat(HostMemory.indexOf(at), value);
    }

    /** Returns the double at an offset in bytes. */
    public double getDouble(long byteOffset) {
        long at = admit(byteOffset, Double.BYTES, false);
        return memory.windowAt(at).getDouble(HostMemory.indexOf(at));
    }

    /** Writes a double at an offset in bytes. */
    public void putDouble(long byteOffset, double value) {
        long at = admit(byteOffset, Double.BYTES, true);
        memory.windowAt(at).putDouble(HostMemory.indexOf(at), value);
    }

    /** Fills an array of primitives with the values that start at an offset in bytes. */
    public void get(long byteOffset, Object array) {
        get(byteOffset, array, 0, lengthOf(array));
    }

    /** Fills {@code length} elements of an array of primitives, from the index {@code from} on. */
    public void get(long byteOffset, Object array, int from, int length) {
        copy(byteOffset, array, from, length, false);
    }

    /** Writes all of an array of primitives at an offset in bytes. */
    public void put(long byteOffset, Object array) {
        put(byteOffset, array, 0, lengthOf(array));
    }

    /** Writes {@code length} elements of an array of primitives, from the index {@code from} on. */
    public void put(long byteOffset, Object array, int from, int length) {
        copy(byteOffset, array, from, length, true);
    }

    /** Copies all bytes into a buffer of the same size, which may overlap this one. */
    public void copyTo(HostBuffer target) {
        if (target.size != size) {
            throw new IllegalArgumentException(this + " cannot be copied to " + target + ". Slice the larger one.");
        }
        try (HostAccess.Use from = HostAccess.get().use(this, false);
                HostAccess.Use to = HostAccess.get().use(target, true)) {
            NativeHost.copy(from.address(), to.address(), size);
        }
    }

    /**
     * Returns a window on the same bytes, in the machine's byte order. Slice a buffer of 2 GiB or more first.
     *
     * <p>This call waits for pending copies, but the window knows nothing of later ones. After {@link #close} its
     * contents are lost, though using it does no harm.
     */
    public ByteBuffer asByteBuffer() {
        if (size > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(this + " is too large for a ByteBuffer. Take a slice of it.");
        }
        return memory.newWindow(admit(0, size, true), (int) size, this);
    }

    /**
     * Closes this buffer and its slices. Unless it is a slice itself, the memory is given back, as soon as pending
     * copies are done with it. Closing twice does nothing.
     */
    @Override
    public void close() {
        closed = true;
        if (parent == null) {
            memory.close();
        }
    }

    @Override
    public String toString() {
        return "HostBuffer of " + size + " bytes";
    }

    private static int lengthOf(Object array) {
        Element.ofArray(Objects.requireNonNull(array, "array").getClass());
        return Array.getLength(array);
    }

    private void copy(long byteOffset, Object array, int from, int length, boolean write) {
        Objects.checkFromIndexSize(from, length, lengthOf(array));
        Element element = Element.ofArray(array.getClass());
        long bytes = element.bytes(length);
        long at = admit(byteOffset, bytes, write);
        memory.acquire(this);
        try {
            NativeHost.copyArray(memory.address() + at, bytes, write, array, element.code(), element.bytes(from));
        } finally {
            memory.release();
        }
    }

    /** Checks an access, and returns its offset in the memory. */
    private long admit(long byteOffset, long bytes, boolean write) {
        for (HostBuffer view = this; view != null; view = view.parent) {
            if (view.closed) {
                throw Resource.closed(this);
            }
        }
        long at = offset + Objects.checkFromIndexSize(byteOffset, bytes, size);
        memory.admit(at, bytes, write, this);
        return at;
    }

    private static final class Access extends HostAccess {
        @Override
        public HostBuffer of(HostMemory memory) {
            return new HostBuffer(memory, null, 0, memory.size());
        }

        @Override
        public HostMemory memoryOf(HostBuffer buffer) {
            buffer.admit(0, 0, false);
            return buffer.memory;
        }

        @Override
        public HostMemory memoryEvenIfClosed(HostBuffer buffer) {
            return buffer.memory;
        }

        @Override
        public long offsetOf(HostBuffer buffer) {
            return buffer.offset;
        }

        @Override
        public HostBuffer bufferOf(Struct<?> struct) {
            return struct.memory();
        }

        @Override
        public HostBuffer bufferOf(StructBuffer<?, ?> structs) {
            long size = structs.sizeof();
            return structs.memory().slice(structs.position() * size, structs.limit() * size);
        }
    }
}
