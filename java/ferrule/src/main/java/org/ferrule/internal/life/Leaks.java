package org.ferrule.internal.life;

import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.jni.Library;
import org.jspecify.annotations.Nullable;

/** Reports objects that were left to the garbage collector: as a warning once, and from then on only for debugging. */
final class Leaks {
    private static final String PROPERTY = "ferrule.leaks.trace";
    private static final boolean TRACED = Boolean.getBoolean(PROPERTY);
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

    private Leaks() {}

    /** Returns the caller's stack, if the user has asked for that. */
    static @Nullable Throwable site() {
        return TRACED ? new Throwable("It was made here.") : null;
    }

    static void report(String name, @Nullable Throwable site) {
        String message = "A " + name + " was never closed, so it was held until the garbage collector found it.";
        if (site == null) {
            Library.LOG.log(levelOf(name), message + " -D" + PROPERTY + "=true shows where it was made.");
        } else {
            Library.LOG.log(levelOf(name + Arrays.toString(site.getStackTrace())), message, site);
        }
    }

    private static Level levelOf(String leak) {
        return REPORTED.add(leak) ? Level.WARNING : Level.DEBUG;
    }
}
