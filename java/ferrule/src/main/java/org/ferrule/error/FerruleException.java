package org.ferrule.error;

import org.jspecify.annotations.Nullable;

/** A failure that is not the caller's mistake. */
public class FerruleException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public FerruleException(String message) {
        super(message);
    }

    /** Makes an exception with a cause. */
    public FerruleException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
