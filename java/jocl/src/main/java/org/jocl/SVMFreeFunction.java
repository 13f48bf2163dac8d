package org.jocl;

import org.jspecify.annotations.Nullable;

/** Frees shared virtual memory for a queue. What it throws is logged. */
@FunctionalInterface
public interface SVMFreeFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(cl_command_queue queue, int num_svm_pointers, Pointer[] svm_pointers, @Nullable Object user_data);
}
