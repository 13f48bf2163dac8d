package org.ferrule;

/** The vector type {@code long4} of OpenCL, and {@code longlong4} of CUDA. */
public record Long4(long x, long y, long z, long w) {}
