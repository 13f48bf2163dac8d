package org.jocl;

import org.jspecify.annotations.Nullable;

/** Is told that an event has reached a state. What it throws is logged. */
@FunctionalInterface
public interface EventCallbackFunction {
    /** Called by the driver, perhaps on a thread of its own. */
    void function(cl_event event, int command_exec_callback_type, @Nullable Object user_data);
}
