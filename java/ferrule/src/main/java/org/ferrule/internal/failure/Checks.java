package org.ferrule.internal.failure;

/** The checks of one kernel, which are numbered from 0. */
public interface Checks {
    int count();

    /** Returns a new exception for a failed check, with the two values that the kernel has reported. */
    Throwable exception(int check, int first, int second);
}
