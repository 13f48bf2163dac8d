package org.ferrule;

/** The vector type {@code char3} of both languages. */
public record Byte3(byte x, byte y, byte z) {}
