package org.ferrule;

/** The vector type {@code short4} of both languages. */
public record Short4(short x, short y, short z, short w) {}
