package org.ferrule.internal.call;

import java.lang.reflect.Array;
import org.ferrule.internal.jni.Element;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.StructBuffer;
import org.jspecify.annotations.Nullable;

/** The lengths that checked calls derive from their arguments. Null has none. */
public final class Lengths {
    private Lengths() {}

    /** Takes any array, or the remaining structs of one. */
    public static int of(@Nullable Object elements) {
        if (elements instanceof StructBuffer<?, ?> structs) {
            return structs.remaining();
        }
        return elements == null ? 0 : Array.getLength(elements);
    }

    /** Takes a buffer, or an array of primitives. */
    public static long inBytes(@Nullable Object memory) {
        if (memory instanceof HostBuffer buffer) {
            return buffer.size();
        }
        return memory == null ? 0 : Element.ofArray(memory.getClass()).bytes(Array.getLength(memory));
    }
}
