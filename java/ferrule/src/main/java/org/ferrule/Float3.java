package org.ferrule;

/** The vector type {@code float3} of both languages. */
public record Float3(float x, float y, float z) {}
