package org.jocl;

import org.jspecify.annotations.Nullable;

/** Is told that a program has been built, or has failed to. What it throws is logged. */
@FunctionalInterface
public interface BuildProgramFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(cl_program program, @Nullable Object user_data);
}
