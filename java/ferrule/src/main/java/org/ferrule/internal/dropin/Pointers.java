package org.ferrule.internal.dropin;

import java.nio.Buffer;
import java.util.Arrays;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a drop-in's pointers into addresses for one call.
 *
 * <p>A pointer has a base address, an offset, and perhaps a target: an array of primitives, a direct buffer, or an array
 * of other pointers and handles. Arrays are copied to native memory, and back if the call writes them.
 */
public abstract class Pointers extends Invocation {
    /** Gives a driver that works on after the call its address for an array. It returns 0 if the call's own copy serves. */
    public interface Keeper {
        long address(String name, Span span, boolean written);
    }

    /** From here on, a transfer is quicker through the engine than through a copy of the call's own. */
    public static final long LARGE = 32 << 10;
    /** The most that a driver writes or reads without being told a size, and the room that it gets for that. */
    private static final int SMALL = 48;
    /** No kernel's parameters have more bytes. */
    private static final int MOST_PARAMETERS = 32 << 10;

    private @Nullable Keeper keeper;

    Pointers(String function) {
        super(function);
    }

    protected abstract long base(Object pointer);

    protected abstract long offset(Object pointer);

    protected abstract @Nullable Object target(Object pointer);

    /** Makes it a plain address. */
    protected abstract void assign(Object pointer, long address);

    /** Returns whether a call may give a new value to a pointer that another pointer points to. */
    protected boolean mayOverwrite(Object pointer) {
        return true;
    }

    /** Says that the driver uses the memory of the pointers that follow after the call. */
    public final void keeping(Keeper keeper) {
        this.keeper = keeper;
    }

    /** Returns the address of a copy that counts among what the driver keeps, and is freed when that ends. */
    public final long keptCopy(String name, Span span) {
        try (HostBuffer copy = HostBuffer.allocate(span.covered())) {
            long address = call.buffer(name, copy, 0, true, true);
            span.copyTo(address);
            return address + span.lead();
        }
    }

    /** Returns the address of a pointer that has one of its own. */
    public final long address(String name, @Nullable Object pointer) {
        Object present = require(name, pointer);
        Object target = target(present);
        if (base(present) != 0 || target == null) {
            return base(present) + offset(present);
        } else if (target instanceof Buffer direct) {
            reach(direct);
            return NativeHost.addressOf(direct) + offset(present);
        }
        throw call.refuse(name + " points into the Java heap, but it must be the device's memory or a direct buffer.");
    }

    /** Like the method above, and also checks for {@code bytes} bytes where the size is known. */
    public final long address(String name, @Nullable Object pointer, long bytes) {
        need(name, pointer, bytes);
        return address(name, pointer);
    }

    /** Returns an address with {@code bytes} bytes of any pointer. */
    public final long pointer(String name, @Nullable Object pointer, long bytes, boolean written) {
        Object present = need(name, pointer, bytes);
        Object target = target(present);
        if (target == null) {
            return base(present) + offset(present);
        } else if (target instanceof Buffer direct) {
            if (written && direct.isReadOnly()) {
                throw call.refuse(name + " is written to, but its buffer is read-only.");
            } else if (keeper != null && base(present) == 0) {
                call.keep(direct);
            }
            return address(name, present);
        } else if (target instanceof Object[] table) {
            return table(name, table, offset(present), bytes, written);
        }
        return staged(name, new Span(target, offset(present), bytes), written);
    }

    /** For a pointer that is read, of which nobody tells how far. What it has is followed by zeros. */
    public final long whole(String name, @Nullable Object pointer) {
        Object present = require(name, pointer);
        long bytes = Math.min(available(present), MOST_PARAMETERS);
        return pointer(name, present, Math.max(bytes, 0), false);
    }

    /** For one value whose size the driver alone knows. Only what it changes is written back. */
    public final long small(String name, @Nullable Object pointer) {
        Object present = need(name, pointer, 1);
        Object target = target(present);
        long bytes = Math.min(available(present), SMALL);
        if (target == null || target instanceof Object[]) {
            return pointer(name, present, bytes, true);
        }
        long from = pointer(name, present, bytes, false);
        long copy = call.out(SMALL);
        NativeHost.copy(from, copy, bytes);
        byte[] before = Scratch.bytesAt(copy, SMALL);
        whenDone(() -> writeBack(name, present, copy, changed(before, Scratch.bytesAt(copy, SMALL))));
        return copy;
    }

    /** Returns the range that a transfer should move through the engine, or null if there is none. */
    public final @Nullable Span largeArray(String name, @Nullable Object pointer, long bytes) {
        need(name, pointer, bytes);
        return bytes < LARGE ? null : wholeElements(name, pointer, bytes);
    }

    /** Returns the range of an array of primitives that a pointer refers to, or null unless it is whole elements. */
    public final @Nullable Span wholeElements(String name, @Nullable Object pointer, long bytes) {
        Object present = need(name, pointer, bytes);
        Object target = target(present);
        if (!isOnHeap(present) || target == null || target instanceof Object[]) {
            return null;
        }
        Span span = new Span(target, offset(present), bytes);
        return span.covered() == bytes ? span : null;
    }

    public final boolean isOnHeap(Object pointer) {
        Object target = target(pointer);
        return target != null && !(target instanceof Buffer);
    }

    /** Returns the bytes from a pointer to the end of its target, or the most there can be if it has none. */
    public final long available(Object pointer) {
        Object target = target(pointer);
        return target == null ? Long.MAX_VALUE : offset(pointer) < 0 ? -1 : Targets.sizeOf(target) - offset(pointer);
    }

    /** Returns what a pointer to pointers points to, from its offset on. For any other pointer it is null. */
    public final @Nullable Object @Nullable [] pointedTo(Object pointer) {
        if (!(target(pointer) instanceof Object[] table)) {
            return null;
        }
        int start = Math.toIntExact(offset(pointer) / Long.BYTES);
        return start == 0 ? table : Arrays.copyOfRange(table, start, table.length);
    }

    public final Object need(String name, @Nullable Object pointer, long bytes) {
        Object present = require(name, pointer);
        if (available(present) < Extents.checked(bytes)) {
            throw call.refuse(
                    offset(present) < 0
                            ? name + " points " + -offset(present) + " bytes before its memory."
                            : name + " has " + Math.max(available(present), 0) + " bytes, but the call needs " + bytes
                                    + ".");
        }
        return present;
    }

    /** Fills a slot of an array in place, or with a new object if it is empty. */
    final void fill(@Nullable Object[] slots, int index, long address) {
        if (slots[index] == null) {
            slots[index] = Targets.newElementOf(slots);
        }
        assign(require("slot", slots[index]), address);
    }

    private static int changed(byte[] before, byte[] after) {
        int end = after.length;
        while (end > 0 && before[end - 1] == after[end - 1]) {
            end--;
        }
        return end;
    }

    private void writeBack(String name, Object pointer, long from, int bytes) {
        if (bytes > 0 && target(need(name, pointer, bytes)) instanceof Buffer) {
            NativeHost.copy(from, pointer(name, pointer, bytes, true), bytes);
        } else if (bytes > 0) {
            Span span = new Span(require(name, target(pointer)), offset(pointer), bytes);
            long copy = call.out(span.covered());
            span.copyTo(copy);
            NativeHost.copy(from, copy + span.lead(), bytes);
            span.copyFrom(copy);
        }
    }

    private long staged(String name, Span span, boolean written) {
        long kept = keeper == null || span.bytes() == 0 ? 0 : keeper.address(name, span, written);
        if (kept != 0) {
            return kept;
        }
        long quick = written ? 0 : Targets.copyQuickly(call, span.array(), span.offset(), span.bytes());
        if (quick != 0) {
            return quick;
        }
        long copy = call.out(span.covered() + SMALL);
        span.copyTo(copy);
        if (written) {
            whenDone(() -> span.copyFrom(copy));
        }
        return copy + span.lead();
    }

    /** It ends in an empty slot, as a list for {@code extra} may need. */
    private long table(String name, @Nullable Object[] slots, long offset, long bytes, boolean written) {
        int count = (int) ((offset + bytes + Long.BYTES - 1) / Long.BYTES);
        long table = call.out((count + 1L) * Long.BYTES);
        for (int i = 0; i < count; i++) {
            call.putLong(table + (long) i * Long.BYTES, slots[i] == null ? 0 : inner(name, slots[i], written));
        }
        if (!written && keeper == null) {
            return table + offset;
        }
        long[] addresses = call.filled(table, new long[count]);
        long kept =
                keeper == null || count == 0 ? 0 : keeper.address(name, new Span(addresses, offset, bytes), written);
        if (kept == 0 && written) {
            whenDone(() -> overwrite(name, slots, addresses, call.filled(table, new long[count])));
        }
        return kept != 0 ? kept : table + offset;
    }

    /** Gives the slots that a call has changed their new values. If one of them may not change, none does. */
    private void overwrite(String name, @Nullable Object[] slots, long[] before, long[] after) {
        for (int i = 0; i < after.length; i++) {
            if (after[i] != before[i] && slots[i] != null && !mayOverwrite(slots[i])) {
                throw call.refuse(name + " points to a pointer into the Java heap, which cannot be overwritten.");
            }
        }
        for (int i = 0; i < after.length; i++) {
            if (after[i] != before[i]) {
                fill(slots, i, after[i]);
            }
        }
    }

    private long inner(String name, Object pointer, boolean written) {
        if (!isOnHeap(pointer)) {
            return address(name, pointer);
        } else if (!written && target(pointer) instanceof Object[] values) {
            // These are a kernel's arguments, which it would follow after the call's copy is gone.
            for (Object value : values) {
                if (value != null && isOnHeap(value)) {
                    throw call.refuse(name + " gives the device a pointer into the Java heap. Copy that memory first.");
                }
            }
        }
        return written ? pointer(name, pointer, Math.max(available(pointer), 0), true) : whole(name, pointer);
    }
}
