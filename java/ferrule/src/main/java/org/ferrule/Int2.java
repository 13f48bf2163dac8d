package org.ferrule;

/** The vector type {@code int2} of both languages. */
public record Int2(int x, int y) {}
