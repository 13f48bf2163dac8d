package org.ferrule.error;

/** A function of OpenCL, CUDA or NVRTC reported a failure. The message names the function. */
public final class DriverException extends FerruleException {
    private static final long serialVersionUID = 1;

    /** The status code. */
    private final int code;

    /** The status code's name. */
    private final String codeName;

    /** Makes an exception for a status code. */
    public DriverException(String message, int code, String codeName) {
        super(message);
        this.code = code;
        this.codeName = codeName;
    }

    /** Returns the status code, as the function's own library numbers it. */
    public int code() {
        return code;
    }

    /** Returns the code's name in C, such as {@code CUDA_ERROR_OUT_OF_MEMORY}, or {@code UNKNOWN} for a newer one. */
    public String codeName() {
        return codeName;
    }
}
