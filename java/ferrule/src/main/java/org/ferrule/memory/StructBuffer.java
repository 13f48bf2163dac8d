package org.ferrule.memory;

import java.util.Iterator;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A view of an array of C structs, with a position and a limit as in a NIO buffer.
 *
 * @param <T> the struct's class
 * @param <B> the generated class
 */
public abstract class StructBuffer<T extends Struct<T>, B extends StructBuffer<T, B>>
        implements Iterable<T>, AutoCloseable {
    private final HostBuffer memory;
    private final int sizeof;
    private final Function<HostBuffer, T> view;
    private int position;
    private int limit;

    /** For generated classes: views memory that holds whole structs. */
    protected StructBuffer(HostBuffer memory, int sizeof, Function<HostBuffer, T> view) {
        this.memory = memory;
        this.sizeof = sizeof;
        this.view = view;
        this.limit = (int) (memory.size() / sizeof);
    }

    /** For generated classes: returns the memory. */
    protected final HostBuffer memory() {
        return memory;
    }

    /** For generated classes: returns where the struct at the position starts in {@link #memory}. */
    protected final long offset() {
        return offsetOf(position);
    }

    /** Returns a view of the struct at an index below the limit. */
    public final T get(int index) {
        long offset = offsetOf(index);
        return view.apply(memory.slice(offset, offset + sizeof));
    }

    /** Returns the address of the struct at the position, for C. */
    public final long address() {
        return memory.address() + (long) position * sizeof;
    }

    /** Returns the size of one struct in bytes. */
    public final int sizeof() {
        return sizeof;
    }

    /** Returns the number of structs in the memory. */
    public final int capacity() {
        return (int) (memory.size() / sizeof);
    }

    /** Returns the number of structs from the position to the limit. */
    public final int remaining() {
        return limit - position;
    }

    /** Returns the index of the struct that the field accessors work on. */
    public final int position() {
        return position;
    }

    /** Sets the position, to at most the limit. */
    public final B position(int position) {
        this.position = Objects.checkFromToIndex(position, limit, limit);
        return self();
    }

    /** Returns the index of the first struct that is out of use. */
    public final int limit() {
        return limit;
    }

    /** Sets the limit, to at most the capacity, and moves a position beyond it back. */
    public final B limit(int limit) {
        Objects.checkFromToIndex(0, limit, capacity());
        this.limit = limit;
        this.position = Math.min(position, limit);
        return self();
    }

    /** Returns views of the structs from the position to the limit. The position does not move. */
    @Override
    public final Iterator<T> iterator() {
        return IntStream.range(position, limit).mapToObj(this::get).iterator();
    }

    /** Frees the memory if it was allocated for this buffer alone, and otherwise closes just this view. */
    @Override
    public final void close() {
        memory.close();
    }

    private long offsetOf(int index) {
        return (long) Objects.checkIndex(index, limit) * sizeof;
    }

    @SuppressWarnings("unchecked")
    private B self() {
        return (B) this;
    }
}
