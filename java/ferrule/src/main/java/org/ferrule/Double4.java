package org.ferrule;

/** The vector type {@code double4} of both languages. */
public record Double4(double x, double y, double z, double w) {}
