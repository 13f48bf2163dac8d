package org.jocl;

import org.jspecify.annotations.Nullable;

/** Is for a function that OpenCL does not have, so it is never called. What it throws is logged. */
@FunctionalInterface
public interface PrintfCallbackFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(cl_context context, int printf_data_len, String printf_data_ptr, @Nullable Object user_data);
}
