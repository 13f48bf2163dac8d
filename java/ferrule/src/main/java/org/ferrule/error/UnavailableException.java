package org.ferrule.error;

import org.jspecify.annotations.Nullable;

/** A library, a function or a device is missing. The message lists what was tried, and says what to install. */
public final class UnavailableException extends FerruleException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public UnavailableException(String message) {
        super(message);
    }

    /** Makes an exception with a cause. */
    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
