package org.ferrule.internal.call;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.function.ToLongFunction;
import org.ferrule.internal.jni.Element;
import org.jspecify.annotations.Nullable;

/**
 * Checks strings and arrays, and copies them for C. Each method takes the parameter's name, for its message, and
 * returns the copy's address. That is 0 for null and for an empty array, as drivers demand of an empty list.
 */
public abstract class Arguments extends Scratch {
    Arguments() {}

    /** Returns the name of the function that is being called. */
    public abstract String function();

    public final long text(String name, @Nullable String text) {
        if (text == null) {
            return 0;
        }
        if (text.indexOf(0) >= 0) {
            throw refuse(name + " has a NUL character at index " + text.indexOf(0) + ", where C would end it.");
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long address = out(bytes.length + 1L);
        putArray(address, bytes);
        return address;
    }

    public final long texts(String name, String @Nullable [] texts, long count) {
        return handles(name, texts, count, Long.BYTES, text -> text(name, text));
    }

    /** Takes an array of primitives with at least {@code count} elements. */
    public final long array(String name, @Nullable Object array, long count) {
        if (array == null) {
            return 0;
        }
        long address =
                room(name, array, count, Element.ofArray(array.getClass()).size());
        putArray(address, array);
        return address;
    }

    /**
     * Takes an array of primitives with at least {@code bytes} bytes.
     *
     * @param copied whether C reads it, or leaves some of it as it is
     * @param kept whether the driver would use it after the call
     */
    public final long bytes(String name, @Nullable Object array, long bytes, boolean copied, boolean kept) {
        if (array == null) {
            return 0;
        } else if (kept) {
            throw refuse("the driver would use " + name + " after the call, when a Java array may have moved."
                    + " Pass a HostBuffer, or have the call block or copy.");
        }
        long size = Lengths.inBytes(array);
        need(name, size, bytes, "bytes");
        long address = out(size);
        if (copied) {
            putArray(address, array);
        }
        return address;
    }

    /** Takes a list of properties, which may lack the 0 at its end. */
    public final long terminated(long @Nullable [] list) {
        if (list == null || list.length == 0) {
            return 0;
        }
        // The second zero ends a list whose last name has no value, or whose last value is a list itself.
        long address = out(Long.BYTES * (list.length + 2L));
        putArray(address, list);
        return address;
    }

    /** Takes objects, of which C gets a number of {@code size} bytes each. */
    public final <T> long handles(String name, T @Nullable [] handles, long count, int size, ToLongFunction<T> value) {
        long address = room(name, handles, count, size);
        for (int i = 0; handles != null && i < handles.length; i++) {
            T handle = handles[i];
            if (handle == null) {
                throw new NullPointerException(function() + ": " + name + "[" + i + "] is null.");
            } else if (size == Long.BYTES) {
                putLong(address + (long) i * size, value.applyAsLong(handle));
            } else {
                putInt(address + (long) i * size, (int) value.applyAsLong(handle));
            }
        }
        return address;
    }

    /** Returns zeroed memory for each element of an array that has at least {@code count} elements. */
    public final long room(String name, @Nullable Object array, long count, int size) {
        if (array == null) {
            return 0;
        }
        int length = Array.getLength(array);
        need(name, length, count, "elements");
        return length == 0 ? 0 : out((long) length * size);
    }

    /** Returns memory for one value, even if the caller has no array for it. */
    public final long slot(String name, @Nullable Object array) {
        if (array != null) {
            need(name, Array.getLength(array), 1, "elements");
        }
        return out(Long.BYTES);
    }

    /** Returns the exception for a caller's mistake. The problem is a sentence that begins in lower case. */
    public final IllegalArgumentException refuse(String problem) {
        return new IllegalArgumentException(function() + ": " + problem);
    }

    final void need(String name, long length, long needed, String unit) {
        if (length < needed) {
            throw refuse(name + " has " + length + " " + unit + ", but the call needs " + needed + ".");
        }
    }
}
