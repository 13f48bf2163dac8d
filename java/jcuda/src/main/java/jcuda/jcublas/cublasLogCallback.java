package jcuda.jcublas;

/** Gets the lines of cuBLAS's log. What it throws is logged. */
@FunctionalInterface
public interface cublasLogCallback {
    /** Called by the driver, perhaps on a thread of its own. */
    void call(String message);
}
