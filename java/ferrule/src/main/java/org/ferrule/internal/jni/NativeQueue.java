package org.ferrule.internal.jni;

/** The engine's queues and events. */
public final class NativeQueue {
    private NativeQueue() {}

    public static native long create(long device, boolean isDefault);

    /** Makes a queue of a cl_command_queue or CUstream. */
    public static native long adopt(long device, long stream);

    /** Returns the cl_command_queue or CUstream. */
    public static native long driverStream(long queue);

    /** Returns a new event at the end of the queue. Only a timed one can be asked for its time. */
    public static native long mark(long queue, boolean timed);

    /** Returns 0 if the queue runs empty within about a millisecond, and else a new event at its end. */
    public static native long finishBriefly(long queue);

    public static native void waitFor(long queue, long event);

    /**
     * Counts as work on some regions, and returns a handle for {@link #endTouch}. Each region is an array, an offset and a
     * size, and those that are only read come first.
     */
    public static native long touch(long queue, long[] regions, int readOnlyCount);

    /** Frees a touch, even if it throws. With {@code isRepeated}, the touch first counts as work once more. */
    public static native void endTouch(long queue, long touch, boolean isRepeated);

    public static native void free(long queue);

    /** Returns the cl_event or CUevent. */
    public static native long driverHandle(long event);

    /** Both events are complete. */
    public static native long nanosBetween(long start, long end);

    public static native boolean isComplete(long event);

    /** Returns whether the event completes within about a millisecond. */
    public static native boolean waitBriefly(long event);

    /** Sleeps on the system's finest timer. Nothing can wake the thread early. */
    public static native void sleep(long nanos);

    public static native long streamOf(long event);

    /** The events of one stream complete in the order of their tickets. */
    public static native long ticketOf(long event);

    public static native void freeEvent(long event);
}
