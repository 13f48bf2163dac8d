package org.ferrule.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the pointers in some memory were set to. It is noted with that memory, so every view of a struct sees it and
 * keeps it reachable. A note counts only while the pointer still has the value that it was given.
 */
final class Targets {
    sealed interface Target {}

    /** {@code struct} is the address of the struct that has the pointer. */
    record Memory(Pointer pointer, HostBuffer buffer, long struct) implements Target {}

    record Function(Callback callback) implements Target {}

    /** {@code pointer} is null for a callback. */
    private record Note(long value, Object target, @Nullable Pointer pointer) {}

    private Targets() {}

    static void set(HostBuffer buffer, long at, long value, @Nullable Object target, @Nullable Pointer pointer) {
        buffer.putLong(at, value);
        NavigableMap<Long, Object> notes = HostAccess.get().memoryOf(buffer).newNotes();
        long key = HostAccess.get().offsetOf(buffer) + at;
        if (target == null) {
            notes.remove(key);
        } else {
            notes.put(key, new Note(value, target, pointer));
        }
    }

    static List<Target> in(HostBuffer buffer) {
        Map<Long, Object> notes = HostAccess.get().notesIn(buffer);
        if (notes.isEmpty()) {
            return List.of();
        }
        List<Target> targets = new ArrayList<>();
        notes.forEach((key, value) -> {
            long at = key - HostAccess.get().offsetOf(buffer);
            if (value instanceof Note note && buffer.getLong(at) == note.value) {
                Pointer pointer = note.pointer;
                targets.add(
                        pointer == null
                                ? new Function((Callback) note.target)
                                : new Memory(
                                        pointer, (HostBuffer) note.target, buffer.address() + at - pointer.offset()));
            }
        });
        return targets;
    }
}
