package org.ferrule.internal.layout;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes records as structs and reads them back, in buffers of either byte order. Method handles do that fastest, but building
 * them takes tens of milliseconds in a new JVM. So the first records go through reflection.
 */
public final class Codec {
    /** Gives the addresses of a record's {@code DeviceArray} components. */
    public interface Addresses {
        /** {@code path} reaches the component as C would, with 0 for every index. */
        long of(String path, Object array);
    }

    /** Reflection takes about as long for this many bytes as building the method handles does. */
    private static final int REFLECTED_BYTES = 32 << 10;

    private final Layout layout;
    private final ReflectiveCodec reflective;
    // Threads may race on these two. That costs some more reflection at worst, since a HandleCodec's fields are final.
    private long bytesSoFar;
    private @Nullable HandleCodec handles;

    Codec(Layout layout) {
        this.layout = layout;
        this.reflective = ReflectiveCodec.of(layout, layout.toString(), "");
    }

    /** Leaves the padding as it is. */
    public void write(ByteBuffer bytes, int at, Object record) {
        HandleCodec fast = handlesIfDue();
        if (fast != null) {
            fast.write(bytes, at, record);
        } else {
            reflective.write(ReflectiveCodec.inNativeOrder(bytes), at, record, null);
        }
    }

    /** Writes a record whose layout {@linkplain Layout#hasPointers has pointers}. */
    public void write(ByteBuffer bytes, int at, Object record, Addresses addresses) {
        reflective.write(ReflectiveCodec.inNativeOrder(bytes), at, record, addresses);
    }

    public Object read(ByteBuffer bytes, int at) {
        HandleCodec fast = handlesIfDue();
        return fast != null ? fast.read(bytes, at) : reflective.read(ReflectiveCodec.inNativeOrder(bytes), at);
    }

    /** Refuses null, and an array that has not this length. A length of 0 stands for a value that is no array. */
    static Object checked(String name, int length, @Nullable Object value) {
        if (value == null) {
            throw new NullPointerException(name + " is null.");
        } else if (length != 0 && Array.getLength(value) != length) {
            throw new IllegalArgumentException(
                    name + " has " + Array.getLength(value) + " elements, but its @Length is " + length + ".");
        }
        return value;
    }

    static <T extends Executable> T opened(T member) {
        if (!member.trySetAccessible()) {
            throw Modules.notOpen(member.getDeclaringClass());
        }
        return member;
    }

    private @Nullable HandleCodec handlesIfDue() {
        HandleCodec known = handles;
        if (known == null) {
            bytesSoFar += layout.size();
            if (bytesSoFar > REFLECTED_BYTES) {
                known = new HandleCodec(layout);
                handles = known;
            }
        }
        return known;
    }
}
