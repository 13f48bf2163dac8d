package org.ferrule;

/** The interface through which a device is driven, which decides the language of its kernels. */
public enum Backend {
    /** NVIDIA's driver. Kernels are in CUDA C++, in files that end in {@code .cu}. */
    CUDA("cuda", ".cu"),
    /** Any OpenCL driver. Kernels are in OpenCL C, in files that end in {@code .cl}. */
    OPENCL("opencl", ".cl");

    /** How the ids of its devices begin. */
    final String prefix;

    final String extension;

    Backend(String prefix, String extension) {
        this.prefix = prefix;
        this.extension = extension;
    }
}
