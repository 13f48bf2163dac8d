package org.jocl;

import java.nio.Buffer;

/** A class that a program has added to JOCL's package. */
public final class OwnPointer extends Pointer {
    public OwnPointer(Buffer buffer) {
        super(buffer);
    }
}
