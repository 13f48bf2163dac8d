package org.ferrule;

/** The vector type {@code int3} of both languages. */
public record Int3(int x, int y, int z) {}
