package org.ferrule.internal.dropin;

import java.lang.reflect.Array;
import java.util.function.LongToIntFunction;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.call.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call of a drop-in. Each method takes a parameter's name, for its message, and returns what C gets.
 * What C writes reaches the caller's objects when the call is settled.
 */
public abstract class Frame extends Pointers {
    /** Writes a struct's fields to an address, or reads them from there. */
    public interface Fields<T> {
        void move(T struct, Frame args, long at);
    }

    protected Frame(String function) {
        super(function);
    }

    public static String textAt(long address) {
        return Scratch.textAt(address);
    }

    public final long handle(String name, @Nullable Object handle) {
        return base(require(name, handle));
    }

    /** Takes handles, or pointers that have an address of their own. */
    public final long handles(String name, @Nullable Object @Nullable [] handles, long count) {
        Object[] all = elements(name, handles, count);
        long table = count == 0 ? 0 : call.out(count * Long.BYTES);
        for (int i = 0; i < count; i++) {
            call.putLong(table + (long) i * Long.BYTES, address(all[i] == null ? name + "[" + i + "]" : name, all[i]));
        }
        return table;
    }

    /** Takes a handle or a pointer that the call fills. In C it has {@code size} bytes. */
    public final long made(String name, @Nullable Object handle, int size) {
        Object present = require(name, handle);
        long slot = call.out(size);
        whenDone(() -> assign(present, read(slot, size)));
        return slot;
    }

    /** Takes an array that the call fills. Slots that it has no handle for stay as they are. */
    public final long madeAll(String name, @Nullable Object @Nullable [] handles, long count, int size) {
        Object[] all = elements(name, handles, count);
        long table = call.out(count * size);
        // A device's number may be 0, so an empty slot is told by another value.
        long empty = size == Long.BYTES ? 0 : Integer.MIN_VALUE;
        for (long at = table; size != Long.BYTES && at < table + count * size; at += size) {
            call.putInt(at, (int) empty);
        }
        whenDone(() -> {
            for (int i = 0; i < count; i++) {
                long value = read(table + (long) i * size, size);
                if (value != empty) {
                    fill(all, i, value);
                }
            }
        });
        return table;
    }

    /** Gives a new handle or pointer its value. */
    public final <T> T at(T handle, long address) {
        assign(handle, address);
        return handle;
    }

    /** Takes an array of primitives with at least {@code count} elements. */
    public final long numbers(String name, @Nullable Object array, long count, boolean written) {
        Object present = need(name, array, count, Array.getLength(require(name, array)));
        long bytes = Targets.sizeOf(present);
        long copy = Targets.copyQuickly(call, present, 0, bytes);
        long address = copy != 0 ? copy : call.array(name, present, count);
        if (written) {
            always(() -> call.getArray(address, present));
        }
        return address;
    }

    /** Returns a count that is passed in an array of one. */
    public final long first(String name, long @Nullable [] slot) {
        return need(name, slot, 1, require(name, slot).length)[0];
    }

    /** Returns the size that a function writes to an address, or 0 if it fails. */
    public final long size(LongToIntFunction query) {
        long slot = call.out(Long.BYTES);
        return query.applyAsInt(slot) == 0 ? call.getLong(slot) : 0;
    }

    /** Takes text, as UTF-8. As in C, it ends at its first NUL. */
    public final long text(String name, @Nullable String text) {
        String present = require(name, text);
        int end = present.indexOf(0);
        return call.text(name, end < 0 ? present : present.substring(0, end));
    }

    public final long texts(String name, @Nullable String @Nullable [] texts, long count) {
        String[] all = elements(name, texts, count);
        long table = count == 0 ? 0 : call.out(count * Long.BYTES);
        for (int i = 0; i < count; i++) {
            call.putLong(table + (long) i * Long.BYTES, text(name + "[" + i + "]", all[i]));
        }
        return table;
    }

    /** Takes an array of one for text that C points to. */
    public final long textOut(String name, @Nullable String @Nullable [] slot) {
        String[] present = elements(name, slot, 1);
        long address = call.out(Long.BYTES);
        whenDone(() -> present[0] = textAt(call.getLong(address)));
        return address;
    }

    /** Takes an array of one for text of up to {@code bytes} bytes, which C writes. */
    public final long textInto(String name, @Nullable String @Nullable [] slot, long bytes) {
        String[] present = elements(name, slot, 1);
        long address = call.out(Extents.checked(bytes) + 1);
        whenDone(() -> present[0] = textAt(address));
        return address;
    }

    /** Takes pointers, each to memory of its own size. */
    public final long buffers(
            String name, @Nullable Object @Nullable [] pointers, long @Nullable [] sizes, long count, boolean written) {
        Object[] all = elements(name, pointers, count);
        long[] bytes = need("sizes", sizes, count, require("sizes", sizes).length);
        long table = call.out(count * Long.BYTES);
        for (int i = 0; i < count; i++) {
            call.putLong(table + (long) i * Long.BYTES, pointer(name + "[" + i + "]", all[i], bytes[i], written));
        }
        return table;
    }

    public final <T> long struct(String name, @Nullable T struct, int size, Fields<T> write) {
        long address = call.out(size);
        write.move(require(name, struct), this, address);
        return address;
    }

    public final <T> long structs(String name, T @Nullable [] structs, long count, int size, Fields<T> write) {
        T[] all = elements(name, structs, count);
        long address = call.out(count * size);
        for (int i = 0; i < count; i++) {
            write.move(require(name + "[" + i + "]", all[i]), this, address + (long) i * size);
        }
        return address;
    }

    /** Takes a struct that the call fills. */
    public final <T> long filled(String name, @Nullable T struct, int size, Fields<T> read) {
        T present = require(name, struct);
        long address = call.out(size);
        whenDone(() -> read.move(present, this, address));
        return address;
    }

    /** Takes an array that the call fills. Slots that it leaves zero stay as they are. */
    @SuppressWarnings("unchecked") // The new element is of the array's own type.
    public final <T> long filledAll(String name, T @Nullable [] structs, long count, int size, Fields<T> read) {
        T[] all = elements(name, structs, count);
        long address = call.out(count * size);
        whenDone(() -> {
            for (int i = 0; i < count && call.getLong(address + (long) i * size) != 0; i++) {
                all[i] = all[i] == null ? (T) Targets.newElementOf(all) : all[i];
                read.move(all[i], this, address + (long) i * size);
            }
        });
        return address;
    }

    private long read(long address, int size) {
        return size == Long.BYTES ? call.getLong(address) : call.getInt(address);
    }

    private <T> T[] elements(String name, T @Nullable [] array, long count) {
        return need(name, array, count, require(name, array).length);
    }

    private <A> A need(String name, @Nullable A array, long count, int length) {
        if (length < Extents.checked(count)) {
            throw call.refuse(name + " has " + length + " elements, but the call needs " + count + ".");
        }
        return require(name, array);
    }
}
