package org.jocl;

import org.jspecify.annotations.Nullable;

/** A function's failure, once {@link CL#setExceptionsEnabled} has been called. The message begins with the code's name. */
public class CLException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    /** Makes one with the status {@link CL#CL_JOCL_INTERNAL_ERROR}. */
    public CLException(String message) {
        this(message, null);
    }

    /** Makes one with the status {@link CL#CL_JOCL_INTERNAL_ERROR}. */
    public CLException(String message, @Nullable Throwable cause) {
        this(message, cause, CL.CL_JOCL_INTERNAL_ERROR);
    }

    /** Makes one without a cause. */
    public CLException(String message, int status) {
        this(message, null, status);
    }

    /** Makes one. */
    public CLException(String message, @Nullable Throwable cause, int status) {
        super(message, cause);
        this.status = status;
    }

    /** Returns OpenCL's error code. */
    public int getStatus() {
        return status;
    }
}
