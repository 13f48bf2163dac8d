package org.ferrule;

/** The vector type {@code char2} of both languages. */
public record Byte2(byte x, byte y) {}
