package org.ferrule;

/** The vector type {@code short3} of both languages. */
public record Short3(short x, short y, short z) {}
