package org.ferrule;

/** The vector type {@code int4} of both languages. */
public record Int4(int x, int y, int z, int w) {}
