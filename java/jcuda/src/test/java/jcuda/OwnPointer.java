package jcuda;

/** A class that a program has added to JCuda's package, to reach a pointer's address. */
public final class OwnPointer extends Pointer {
    public OwnPointer(Pointer other) {
        super(other);
    }

    public long address() {
        return getNativePointer() + getByteOffset();
    }
}
