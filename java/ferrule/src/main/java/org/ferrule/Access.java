package org.ferrule;

/** What kernels may do with an image. The host can always copy it both ways. */
public enum Access {
    /** OpenCL's {@code read_only}, and a texture on CUDA. */
    READ_ONLY,
    /** OpenCL's {@code write_only}, and a surface on CUDA. */
    WRITE_ONLY,
    /** Either of the others, and OpenCL's {@code read_write}. */
    READ_WRITE
}
