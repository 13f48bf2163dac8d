package org.ferrule.memory;

import org.ferrule.internal.host.HostAccess;

/**
 * A view of a C struct or union in native memory. It keeps that memory reachable, and throws once it is closed.
 *
 * @param <T> the generated class
 */
public abstract class Struct<T extends Struct<T>> implements AutoCloseable {
    private final HostBuffer memory;

    /** For generated classes: views memory of exactly the struct's size. */
    protected Struct(HostBuffer memory) {
        this.memory = memory;
    }

    /** For generated classes: returns the memory. */
    protected final HostBuffer memory() {
        return memory;
    }

    /** For generated classes: returns where the struct starts in {@link #memory}. */
    protected final long offset() {
        return 0;
    }

    /** Returns the struct's address, for C. */
    public final long address() {
        return memory.address();
    }

    /** Returns the struct's size in bytes. */
    public final int sizeof() {
        return (int) memory.size();
    }

    /** Copies another struct into this one. */
    @SuppressWarnings("unchecked")
    public final T set(T other) {
        other.memory().copyTo(memory);
        HostAccess.get().copyNotes(other.memory(), memory);
        return (T) this;
    }

    /** Frees the memory if it was allocated for this struct alone, and otherwise closes just this view. */
    @Override
    public final void close() {
        memory.close();
    }
}
