package org.ferrule;

/** The vector type {@code long2} of OpenCL, and {@code longlong2} of CUDA. */
public record Long2(long x, long y) {}
