package org.jocl;

import org.jspecify.annotations.Nullable;

/** Is told of errors in a context. What it throws is logged. */
@FunctionalInterface
public interface CreateContextFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(String errinfo, @Nullable Pointer private_info, long cb, @Nullable Object user_data);
}
