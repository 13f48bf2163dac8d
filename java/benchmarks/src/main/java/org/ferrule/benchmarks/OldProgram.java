package org.ferrule.benchmarks;

import java.util.SortedMap;

/** A program written against JCuda or JOCL. It is public, since {@link DropIns} loads such programs a second time. */
public interface OldProgram {
    /** The size of the largest copy within the host. */
    int MOST_HOST_BYTES = 64 << 20;

    /** Makes the measured call {@code count} times, each with new Pointers, and waits for the device. */
    void call(int count);

    /** Makes one blocking copy to the baseline's buffer. */
    void upload(float[] array);

    /** Returns the library's copies of {@code bytes} bytes within the host, by name. */
    SortedMap<String, Runnable> hostCopies(int bytes);

    /** Points one of JCuda's or JOCL's objects at a handle, for which they have no public way. */
    static <T> T at(long handle, T object, Class<? super T> owner) {
        try {
            var field = owner.getDeclaredField("nativePointer");
            field.setAccessible(true);
            field.setLong(object, handle);
            return object;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner.getName(), e);
        }
    }
}
