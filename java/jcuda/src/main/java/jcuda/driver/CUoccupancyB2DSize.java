package jcuda.driver;

/** Tells the dynamic shared memory that a kernel needs. What it throws, the call that asked throws. */
@FunctionalInterface
public interface CUoccupancyB2DSize {
    /** Returns the bytes for a block of this size. */
    long call(int blockSize);
}
