package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Runs in a stream, and must not call CUDA. What it throws is logged. */
@FunctionalInterface
public interface CUstreamCallback {
    /** Called by the driver, perhaps on a thread of its own. */
    void call(@Nullable CUstream hStream, int status, @Nullable Object userData);
}
