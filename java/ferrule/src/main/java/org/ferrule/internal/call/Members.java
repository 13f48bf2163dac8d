package org.ferrule.internal.call;

import java.nio.charset.StandardCharsets;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.ferrule.memory.StructBuffer;
import org.jspecify.annotations.Nullable;

/** Reads and writes the members of structs that are pointers, callbacks or text. */
public final class Members {
    private Members() {}

    /** Takes a buffer, a struct or the remaining structs of an array. */
    public static @Nullable HostBuffer memoryOf(@Nullable Object value) {
        if (value instanceof Struct<?> struct) {
            return HostAccess.get().bufferOf(struct);
        }
        return value instanceof StructBuffer<?, ?> structs ? HostAccess.get().bufferOf(structs) : (HostBuffer) value;
    }

    /** Sets a pointer of the struct that starts at an offset. */
    public static void point(HostBuffer memory, long struct, Pointer pointer, @Nullable HostBuffer target) {
        Targets.set(memory, struct + pointer.offset(), target == null ? 0 : target.address(), target, pointer);
    }

    /** Sets the user data at an offset to what finds this callback. */
    public static void callback(HostBuffer memory, long at, @Nullable Upcall upcall) {
        Callback callback = upcall == null ? null : Callback.held(upcall);
        Targets.set(memory, at, callback == null ? 0 : callback.id(), callback, null);
    }

    /** Returns a view of {@code bytes} bytes behind a pointer. An address that C has written is trusted. */
    public static @Nullable HostBuffer target(HostBuffer memory, long at, long bytes) {
        HostBuffer known = noted(memory, at);
        long address = memory.getLong(at);
        return known != null ? known.slice(0, bytes) : address == 0 ? null : HostBuffer.at(address, bytes);
    }

    /** Returns the buffer that a pointer was set to, or null if it was set to an address. */
    public static @Nullable HostBuffer noted(HostBuffer memory, long at) {
        for (Targets.Target target : Targets.in(memory.slice(at, at + Long.BYTES))) {
            if (target instanceof Targets.Memory known) {
                return known.buffer();
            }
        }
        return null;
    }

    /** Returns the text up to the first zero, or to the end. */
    public static String text(HostBuffer buffer) {
        int length = 0;
        while (length < buffer.size() && buffer.getByte(length) != 0) {
            length++;
        }
        byte[] bytes = new byte[length];
        buffer.get(0, bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
