package jcuda;

/** A function's failure, once exceptions are enabled for its class. The message is the code's name, and the cause says more. */
public class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one without a cause. */
    public CudaException(String message) {
        super(message);
    }

    /** Makes one. */
    public CudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
