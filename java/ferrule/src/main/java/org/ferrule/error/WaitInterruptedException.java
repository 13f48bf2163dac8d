package org.ferrule.error;

/** A thread was interrupted while it waited for a device. Its interrupt flag stays set, and the work goes on. */
public final class WaitInterruptedException extends FerruleException {
    private static final long serialVersionUID = 1;

    /** Makes an exception for an interrupted wait. */
    public WaitInterruptedException(InterruptedException cause) {
        super("The thread was interrupted while it waited for a device. The device's work goes on.", cause);
    }
}
