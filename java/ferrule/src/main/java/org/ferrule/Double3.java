package org.ferrule;

/** The vector type {@code double3} of both languages. */
public record Double3(double x, double y, double z) {}
