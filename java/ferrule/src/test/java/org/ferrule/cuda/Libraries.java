package org.ferrule.cuda;

import org.ferrule.error.UnavailableException;
import org.junit.jupiter.api.Assumptions;

/** For the tests of libraries that CUDA's toolkit does not bring. */
public final class Libraries {
    private Libraries() {}

    /** Skips the test, with the advice on what to install, if a call finds no library. */
    public static void assumeInstalled(Runnable call) {
        try {
            call.run();
        } catch (UnavailableException e) {
            Assumptions.abort(e.getMessage().lines().reduce("", (first, last) -> last));
        }
    }
}
