package org.ferrule.internal.opencl;

import java.lang.System.Logger.Level;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Hold;
import org.ferrule.internal.jni.Library;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandExecutionStatus;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;
import org.ferrule.opencl.CLMem;
import org.ferrule.opencl.CLMemFlags;
import org.jspecify.annotations.Nullable;

/** Finds out when OpenCL is done with the memory and the callbacks that it keeps. */
public final class Lifetimes {
    private Lifetimes() {}

    public static boolean usesHostMemory(long flags) {
        return (flags & CLMemFlags.CL_MEM_USE_HOST_PTR) != 0;
    }

    /** Returns where a command puts its event, if the caller wants one or something is held until it. */
    public static long event(Call call, CLEvent @Nullable [] wanted) {
        return wanted != null || call.keeps() ? call.slot("event", wanted) : 0;
    }

    public static void enqueued(Call call, long address, CLEvent @Nullable [] wanted) {
        if (address == 0) {
            return;
        }
        CLEvent event = new CLEvent(call.getLong(address));
        if (call.keeps()) {
            Hold hold = call.hold();
            int complete = CLCommandExecutionStatus.CL_COMPLETE;
            orForGood(() -> CL.clSetEventCallback(event, complete, (done, status) -> hold.endLater()));
        }
        if (wanted != null) {
            wanted[0] = event;
        } else {
            CL.clReleaseEvent(event);
        }
    }

    public static void withMemory(Call call, CLMem memory) {
        if (call.keeps()) {
            Hold hold = call.hold();
            orForGood(() -> CL.clSetMemObjectDestructorCallback(memory, gone -> hold.endLater()));
        }
    }

    public static void withContext(Call call, CLContext context) {
        if (call.keeps()) {
            Hold hold = call.hold();
            orForGood(() -> CL.clSetContextDestructorCallback(context, gone -> hold.endLater()));
        }
    }

    /** An old platform has no way to tell. The user's call has succeeded, so this must not fail it. */
    private static void orForGood(Runnable arrangeEnd) {
        try {
            arrangeEnd.run();
        } catch (FerruleException e) {
            Library.LOG.log(Level.DEBUG, "What a call passed to OpenCL is held for good.", e);
        }
    }
}
