package org.ferrule;

/** The vector type {@code float2} of both languages. */
public record Float2(float x, float y) {}
