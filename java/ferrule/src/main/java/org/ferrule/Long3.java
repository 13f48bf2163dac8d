package org.ferrule;

/** The vector type {@code long3} of OpenCL, and {@code longlong3} of CUDA. */
public record Long3(long x, long y, long z) {}
