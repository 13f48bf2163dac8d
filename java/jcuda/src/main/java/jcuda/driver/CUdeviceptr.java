package jcuda.driver;

import jcuda.Pointer;

/** An address in a device's memory. */
public class CUdeviceptr extends Pointer {
    /** Makes a null pointer, for a function to fill. */
    public CUdeviceptr() {}

    /** Points to the same place as another. */
    protected CUdeviceptr(CUdeviceptr other) {
        super(other);
    }

    /** Points so many bytes further than another. */
    protected CUdeviceptr(CUdeviceptr other, long byteOffset) {
        super(other, byteOffset);
    }

    @Override
    public CUdeviceptr withByteOffset(long byteOffset) {
        return new CUdeviceptr(this, byteOffset);
    }

    @Override
    public String toString() {
        return "CUdeviceptr[nativePointer=0x" + Long.toHexString(getNativePointer()) + ",byteOffset=" + getByteOffset()
                + "]";
    }
}
