package org.ferrule.internal.host;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.ferrule.memory.StructBuffer;
import org.jspecify.annotations.Nullable;

/** What Ferrule's other packages need of {@link HostBuffer}, and its users must not have. */
public abstract class HostAccess {
    /** A range of host memory that native code may use until this is closed. */
    public record Use(HostMemory memory, long offset, long size) implements AutoCloseable {
        public long address() {
            return memory.address() + offset;
        }

        @Override
        public void close() {
            memory.release();
        }
    }

    private static volatile @Nullable HostAccess instance;

    /** Called by {@link HostBuffer} as it is initialised. */
    public static void set(HostAccess access) {
        instance = access;
    }

    public static HostAccess get() {
        if (instance == null) {
            try {
                MethodHandles.lookup().ensureInitialized(HostBuffer.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("HostBuffer", e);
            }
        }
        return Objects.requireNonNull(instance);
    }

    /** Returns a buffer over the whole memory. Closing the buffer closes the memory. */
    public abstract HostBuffer of(HostMemory memory);

    /** Throws if the buffer is closed. */
    public abstract HostMemory memoryOf(HostBuffer buffer);

    public abstract HostMemory memoryEvenIfClosed(HostBuffer buffer);

    public abstract long offsetOf(HostBuffer buffer);

    public abstract HostBuffer bufferOf(Struct<?> struct);

    /** Returns the bytes from the position to the limit. */
    public abstract HostBuffer bufferOf(StructBuffer<?, ?> structs);

    /** Begins a use, once the copies that it conflicts with are done. */
    public final Use use(HostBuffer buffer, boolean write) {
        HostMemory memory = memoryOf(buffer);
        memory.admit(offsetOf(buffer), buffer.size(), write, buffer);
        memory.acquire(buffer);
        return new Use(memory, offsetOf(buffer), buffer.size());
    }

    /** Returns a view of the notes on the pointers in a buffer, by their offsets in its memory. */
    public final Map<Long, Object> notesIn(HostBuffer buffer) {
        return memoryEvenIfClosed(buffer).notes(offsetOf(buffer), offsetOf(buffer) + buffer.size());
    }

    /** Gives a copy of some memory the notes of the original. */
    public final void copyNotes(HostBuffer from, HostBuffer to) {
        long shift = offsetOf(to) - offsetOf(from);
        Map<Long, Object> notes = Map.copyOf(notesIn(from));
        notesIn(to).clear();
        notes.forEach((at, note) -> memoryOf(to).newNotes().put(at + shift, note));
    }

    /** Allocates a buffer that need not be closed. */
    public final HostBuffer collected(long size) {
        return of(HostMemory.allocate(size, false));
    }

    public final HostBuffer wrap(ByteBuffer container, int size, int alignment) {
        return of(HostMemory.in(container, size, alignment));
    }
}
