package org.ferrule.opencl;

import java.nio.charset.StandardCharsets;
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

    static String asString(String function, InfoQuery query) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            byte[] bytes = new byte[Math.toIntExact(query.ask(null))];
            HostBuffer answer = stack.malloc(bytes.length);
            query.ask(answer);
            answer.get(0, bytes);
            int length = 0;
            while (length < bytes.length && bytes[length] != 0) {
                length++;
            }
            if (length < bytes.length - 1) {
                throw new IllegalArgumentException(function + " gives " + bytes.length + " bytes that are not text.");
            }
            return new String(bytes, 0, length, StandardCharsets.UTF_8);
        }
    }

    private static HostBuffer number(String function, InfoQuery query, MemoryStack stack, int width) {
        HostBuffer answer = stack.malloc(Long.BYTES);
        long size = query.ask(answer);
        if (size != width) {
            throw new IllegalArgumentException(
                    function + " gives " + size + " bytes for this name, not " + width + ".");
        }
        return answer;
    }
}
