package org.ferrule;

/** The vector type {@code short2} of both languages. */
public record Short2(short x, short y) {}
