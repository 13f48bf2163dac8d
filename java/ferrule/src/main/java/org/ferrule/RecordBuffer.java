package org.ferrule;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.layout.Place;
import org.ferrule.memory.HostBuffer;

/**
 * Structs on the host, outside the Java heap, laid out as one back end has them. A {@link DeviceArray} copies them as
 * they are, and a {@link Field} reaches into them without making objects.
 *
 * <pre>{@code
 * try (RecordBuffer<Body> bodies = RecordBuffer.allocate(Body.class, device.info().backend(), n)) {
 *     RecordBuffer.Field x = bodies.field("position.x");
 *     for (long i = 0; i < n; i++) {
 *         x.setFloat(i, i * 0.5f);
 *     }
 *     array.upload(bodies);
 * }
 * }</pre>
 *
 * @param <R> the record
 */
public final class RecordBuffer<R extends Record> implements AutoCloseable {
    final Layout layout;
    private final Class<R> type;
    private final Backend backend;
    private final HostBuffer memory;
    private final long length;

    private RecordBuffer(Class<R> type, Backend backend, HostBuffer memory) {
        this.layout = layoutOf(type, backend);
        this.type = type;
        this.backend = backend;
        this.memory = memory;
        this.length = memory.size() / layout.size();
        if (memory.size() % layout.size() != 0) {
            throw new IllegalArgumentException(
                    "A " + memory + " holds no whole number of " + layout + ", which has " + layout.size() + ".");
        }
    }

    /** Allocates {@code length} zeroed structs. */
    public static <R extends Record> RecordBuffer<R> allocate(Class<R> type, Backend backend, long length) {
        return new RecordBuffer<>(
                type, backend, HostBuffer.allocate(layoutOf(type, backend).bytes(length)));
    }

    /** Views a buffer, such as one from {@link Device#allocatePinned}, as structs. Closing either closes both. */
    public static <R extends Record> RecordBuffer<R> wrap(Class<R> type, Backend backend, HostBuffer memory) {
        return new RecordBuffer<>(type, backend, Objects.requireNonNull(memory, "memory"));
    }

    /** Returns the size of one struct in bytes. */
    public static int sizeOf(Class<? extends Record> type, Backend backend) {
        return layoutOf(type, backend).size();
    }

    /** Returns the number of structs. */
    public long length() {
        return length;
    }

    /** Returns the same bytes, as asynchronous copies take them. */
    public HostBuffer memory() {
        return memory;
    }

    /** Returns one struct as a new record. */
    public R get(long index) {
        byte[] struct = new byte[layout.size()];
        memory.get(startOf(index), struct);
        return type.cast(layout.codec().read(ByteBuffer.wrap(struct), 0));
    }

    /** Replaces one struct. */
    public void set(long index, R record) {
        byte[] struct = new byte[layout.size()];
        layout.codec().write(ByteBuffer.wrap(struct), 0, Objects.requireNonNull(record, "record"));
        memory.put(startOf(index), struct);
    }

    /** Returns the primitive at a path in each struct, such as {@code mass}, {@code position.x} or {@code ids[2]}. */
    public Field field(String path) {
        return new Field(this, Objects.requireNonNull(path, "path"));
    }

    /** Closes the memory. Closing twice does nothing. */
    @Override
    public void close() {
        memory.close();
    }

    @Override
    public String toString() {
        return "RecordBuffer " + layout + "[" + length + "] for " + backend;
    }

    private long startOf(long index) {
        return Objects.checkIndex(index, length) * layout.size();
    }

    private static Layout layoutOf(Class<?> type, Backend backend) {
        return Layouts.ofRecord(type, Objects.requireNonNull(backend, "backend"));
    }

    /** One primitive of every struct in a buffer. Only the accessors of its own type may be used. */
    public static final class Field {
        private final RecordBuffer<?> buffer;
        private final HostBuffer memory;
        private final String path;
        private final Place place;

        private Field(RecordBuffer<?> buffer, String path) {
            this.buffer = buffer;
            this.memory = buffer.memory;
            this.path = path;
            this.place = Place.of(buffer.layout, path);
        }

        /** Returns where it lies in a struct, in bytes. */
        public int offset() {
            return place.offset();
        }

        /** Returns this boolean of one struct. */
        public boolean getBoolean(long index) {
            return memory.getByte(at(index, Element.BOOLEAN)) != 0;
        }

        /** Changes this boolean of one struct. */
        public void setBoolean(long index, boolean value) {
            memory.putByte(at(index, Element.BOOLEAN), (byte) (value ? 1 : 0));
        }

        /** Returns this byte of one struct. */
        public byte getByte(long index) {
            return memory.getByte(at(index, Element.BYTE));
        }

        /** Changes this byte of one struct. */
        public void setByte(long index, byte value) {
            memory.putByte(at(index, Element.BYTE), value);
        }

        /** Returns this short of one struct. */
        public short getShort(long index) {
            return memory.getShort(at(index, Element.SHORT));
        }

        /** Changes this short of one struct. */
        public void setShort(long index, short value) {
            memory.putShort(at(index, Element.SHORT), value);
        }

        /** Returns this char of one struct. */
        public char getChar(long index) {
            return memory.getChar(at(index, Element.CHAR));
        }

        /** Changes this char of one struct. */
        public void setChar(long index, char value) {
            memory.putChar(at(index, Element.CHAR), value);
        }

        /** Returns this int of one struct. */
        public int getInt(long index) {
            return memory.getInt(at(index, Element.INT));
        }

        /** Changes this int of one struct. */
        public void setInt(long index, int value) {
            memory.putInt(at(index, Element.INT), value);
        }

        /** Returns this long of one struct. */
        public long getLong(long index) {
            return memory.getLong(at(index, Element.LONG));
        }

        /** Changes this long of one struct. */
        public void setLong(long index, long value) {
            memory.putLong(at(index, Element.LONG), value);
        }

        /** Returns this float of one struct. */
        public float getFloat(long index) {
            return memory.getFloat(at(index, Element.FLOAT));
        }

        /** Changes this float of one struct. */
        public void setFloat(long index, float value) {
            memory.putFloat(at(index, Element.FLOAT), value);
        }

        /** Returns this double of one struct. */
        public double getDouble(long index) {
            return memory.getDouble(at(index, Element.DOUBLE));
        }

        /** Changes this double of one struct. */
        public void setDouble(long index, double value) {
            memory.putDouble(at(index, Element.DOUBLE), value);
        }

        @Override
        public String toString() {
            return buffer.layout + "." + path;
        }

        private long at(long index, Element wanted) {
            if (wanted != place.element()) {
                throw new IllegalArgumentException(this + " has the type " + place.element() + ", not " + wanted + ".");
            }
            return buffer.startOf(index) + place.offset();
        }
    }
}
