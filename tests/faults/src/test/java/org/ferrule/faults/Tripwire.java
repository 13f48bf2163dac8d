package org.ferrule.faults;

/** Makes the debug build of Ferrule's library panic. The places are those of the engine's {@code tripwire::Place}. */
final class Tripwire {
    static final int ENTRY = 0;
    static final int CALLBACK = 1;
    static final int PIECE = 2;
    static final int COMPILER = 3;

    private Tripwire() {}

    /** Has the n-th pass from now panic, or none for 0. Returns 0 if the last one has panicked. */
    static native long arm(int place, long passes);
}
