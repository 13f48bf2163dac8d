package org.ferrule.parallel;

/** A way in which a kernel may differ from the JVM in return for speed. */
public enum Relax {
    /**
     * Allows fused multiply-add, which rounds once where Java rounds twice. It also allows the float version of a function of
     * {@link Math} where the arguments are floats, as in {@code (float) Math.exp(x)}.
     */
    ROUNDING,

    /**
     * Drops the checks of array indices and of integer divisors. A wrong index then has the effects that it has in C, which
     * include overwriting other arrays, and on a CPU device ending the process.
     */
    CHECKS
}
