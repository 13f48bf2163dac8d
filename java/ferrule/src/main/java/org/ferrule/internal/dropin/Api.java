package org.ferrule.internal.dropin;

import java.util.function.IntFunction;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.jni.Library;

/** One class of a drop-in's functions: its switch for exceptions, and how it reports a failure. */
public final class Api {
    private final String library;
    private final IntFunction<String> names;
    private final Runnable probe;
    private volatile boolean throwing;

    /**
     * @param library its module in ferrule-drivers
     * @param probe calls a function that every version of the library has
     */
    public Api(String artifact, String version, String library, IntFunction<String> names, Runnable probe) {
        Library.requireVersion(artifact, version);
        this.library = library;
        this.names = names;
        this.probe = probe;
    }

    public void setThrowing(boolean throwing) {
        this.throwing = throwing;
    }

    public boolean throwsFor(int status) {
        return status != 0 && throwing;
    }

    public String nameOf(int status) {
        return names.apply(status);
    }

    /** Returns what Ferrule's own API would throw, which says more than the code's name. */
    public DriverException explain(String function, int status) {
        try {
            Library.check(library, function, status);
            throw new IllegalArgumentException(function + " has not failed.");
        } catch (DriverException e) {
            return e;
        }
    }

    /** Throws as JOCL and JCuda do where the vendor's library is missing. */
    public void load() {
        try {
            probe.run();
        } catch (UnavailableException e) {
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(e.getMessage()).initCause(e);
        } catch (DriverException e) {
            Library.LOG.log(System.Logger.Level.DEBUG, "A library is installed, but does not start.", e);
        }
    }

    public boolean isInstalled() {
        try {
            load();
            return true;
        } catch (UnsatisfiedLinkError e) {
            return false;
        }
    }

    /** Returns the exception for a function that is missing, unless the whole library is. */
    public UnsupportedOperationException missing(UnavailableException cause) {
        load();
        return new UnsupportedOperationException(cause.getMessage(), cause);
    }
}
