package org.ferrule.opencl;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.function.IntFunction;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.MemoryStack;
import org.jspecify.annotations.Nullable;

/** One question to a {@code clGet...Info} function, and the typed forms of its answer. */
interface InfoQuery {
    /** Writes the answer, unless there is no buffer, and returns its size. */
    long ask(@Nullable HostBuffer answer);

    static int asInt(String function, InfoQuery query) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            return number(function, query, stack, Integer.BYTES).getInt(0);
        }
    }

    static long asLong(String function, InfoQuery query) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            return number(function, query, stack, Long.BYTES).getLong(0);
        }
    }

    static int[] asInts(String function, InfoQuery query) {
        return array(function, query, Integer.BYTES, int[]::new);
    }

    static long[] asLongs(String function, InfoQuery query) {
        return array(function, query, Long.BYTES, long[]::new);
    }

    static byte[] asBytes(String function, InfoQuery query) {
        return array(function, query, Byte.BYTES, byte[]::new);
    }

    static String asString(String function, InfoQuery query) {
        byte[] bytes = asBytes(function, query);
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        if (length < bytes.length - 1) {
            throw new IllegalArgumentException(function + " gives " + bytes.length + " bytes that are not text.");
        }
        return new String(bytes, 0, length, StandardCharsets.UTF_8);
    }

    private static HostBuffer number(String function, InfoQuery query, MemoryStack stack, int width) {
        HostBuffer answer = stack.calloc(Long.BYTES);
        long size = query.ask(answer);
        if (size != width) {
            throw new IllegalArgumentException(
                    function + " gives " + size + " bytes for this name, not " + width + ".");
        }
        return answer;
    }

    private static <A> A array(String function, InfoQuery query, int width, IntFunction<A> create) {
        long size = query.ask(null);
        if (size % width != 0) {
            throw new IllegalArgumentException(
                    function + " gives " + size + " bytes for this name, not a multiple of " + width + ".");
        }
        A array = create.apply(Math.toIntExact(size / width));
        if (Array.getLength(array) > 0) {
            try (MemoryStack stack = MemoryStack.stackPush()) {
                HostBuffer answer = stack.calloc(size);
                query.ask(answer);
                answer.get(0, array);
            }
        }
        return array;
    }
}
