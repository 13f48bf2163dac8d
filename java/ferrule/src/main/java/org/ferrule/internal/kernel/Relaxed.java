package org.ferrule.internal.kernel;

/** Which of the JVM's rules a translation may depart from. */
public record Relaxed(boolean rounding, boolean checks) {}
