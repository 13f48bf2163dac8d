package org.ferrule;

/** The vector type {@code double2} of both languages. */
public record Double2(double x, double y) {}
