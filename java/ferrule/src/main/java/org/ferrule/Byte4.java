package org.ferrule;

/** The vector type {@code char4} of both languages. */
public record Byte4(byte x, byte y, byte z, byte w) {}
