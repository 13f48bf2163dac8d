package jcuda.runtime;

import org.jspecify.annotations.Nullable;

/** Runs in a stream, and must not call CUDA. What it throws is logged. */
@FunctionalInterface
public interface cudaStreamCallback {
    /** Called by the driver, perhaps on a thread of its own. */
    void call(@Nullable cudaStream_t stream, int status, @Nullable Object userData);
}
