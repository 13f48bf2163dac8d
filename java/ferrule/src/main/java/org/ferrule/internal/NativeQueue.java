package org.ferrule.internal;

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

    /** Counts as a read of the first so many regions, and a write to the rest. Each is an array, an offset and a size. */
    public static native void touch(long queue, long[] regions, int read);

    public static native void free(long queue);

    /** Returns the cl_event or CUevent. */
    public static native long driverHandle(long event);

    /** Both events are complete. */
    public static native long nanosBetween(long start, long end);

    static native boolean isComplete(long event);

    /** Returns whether the event completes within about a millisecond. */
    static native boolean waitBriefly(long event);

    /** Sleeps on the system's finest timer. Nothing can wake the thread early. */
    static native void sleep(long nanos);

    static native long streamOf(long event);

    /** The events of one stream complete in the order of their tickets. */
    static native long ticketOf(long event);

    static native void freeEvent(long event);
}
