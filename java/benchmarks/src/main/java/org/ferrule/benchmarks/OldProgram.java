package org.ferrule.benchmarks;

/** A program written against JCuda or JOCL. It is public, since {@link DropIns} loads such programs a second time. */
public interface OldProgram {
    /** Makes so many of the call that is measured, each with new Pointers, and waits for the device. */
    void call(int count);

    /** One blocking copy to the baseline's buffer. */
    void upload(float[] array);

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
