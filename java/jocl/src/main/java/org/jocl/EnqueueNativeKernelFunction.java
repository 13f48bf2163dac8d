package org.jocl;

import org.jspecify.annotations.Nullable;

/** Runs as a command in a queue. What it throws is logged. */
@FunctionalInterface
public interface EnqueueNativeKernelFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(@Nullable Object args);
}
