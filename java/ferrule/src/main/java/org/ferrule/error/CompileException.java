package org.ferrule.error;

/** A device's compiler refused a source or a binary. The message includes the log. */
public final class CompileException extends FerruleException {
    private static final long serialVersionUID = 1;

    /** The compiler's text. */
    private final String log;

    /** Makes an exception for a failed build. */
    public CompileException(String message, String log) {
        super(message);
        this.log = log;
    }

    /** Returns what the compiler wrote. */
    public String log() {
        return log;
    }
}
