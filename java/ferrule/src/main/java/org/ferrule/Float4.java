package org.ferrule;

/** The vector type {@code float4} of both languages. */
public record Float4(float x, float y, float z, float w) {}
