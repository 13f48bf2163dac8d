package org.jocl;

import org.jspecify.annotations.Nullable;

/** Is told that a memory object is about to be freed. What it throws is logged. */
@FunctionalInterface
public interface MemObjectDestructorCallbackFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(cl_mem memobj, @Nullable Object user_data);
}
