package org.ferrule.internal.jni;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.error.UnavailableException;
import org.jspecify.annotations.Nullable;

/** Ferrule's own native library. Whatever calls a native method with no handle calls {@link #load} first. */
public final class Library {
    public static final Logger LOG = System.getLogger("org.ferrule");

    /** A holder, so that a failure is kept as a value and does not make a class unusable. */
    private static final class Loaded {
        @SuppressWarnings("StaticAssignmentOfThrowable") // It is never thrown itself.
        static final @Nullable UnavailableException FAILURE = start();
    }

    private Library() {}

    /** Loads the library unless it is loaded, or throws {@link UnavailableException}. */
    public static void load() {
        UnavailableException failure = Loaded.FAILURE;
        if (failure != null) {
            throw new UnavailableException(String.valueOf(failure.getMessage()), failure.getCause());
        }
    }

    /** Throws unless another of Ferrule's artifacts, which uses this package, was built with this very version. */
    public static void requireVersion(String artifact, String version) {
        if (!version.equals(Model.VERSION)) {
            throw new UnavailableException("%s %s needs ferrule of the same version, but %s is on the path."
                    .formatted(artifact, version, Model.VERSION));
        }
    }

    /** Returns Ferrule's version, and for each vendor's library its file, or what was tried and what to install. */
    public static List<String> survey() {
        load();
        List<String> found = new ArrayList<>(List.of("Ferrule " + version()));
        found.addAll(List.of(libraries()));
        return found;
    }

    /** Throws if a C function's status is not success. {@code library} is its module in ferrule-drivers. */
    public static void check(String library, String function, int status) {
        if (status != 0) {
            fail(library, function, status, "");
        }
    }

    private static @Nullable UnavailableException start() {
        try {
            refuseRelocation();
            String folder = LibraryFile.load();
            if (modelHash() != Model.HASH || !version().equals(Model.VERSION)) {
                return new UnavailableException("Ferrule's classes are of version %s (model %x), but its native library"
                                .formatted(Model.VERSION, Model.HASH)
                        + " is of %s (model %x). Keep one Ferrule jar on the path.".formatted(version(), modelHash()));
            }
            initialize(settings(folder), LOG.isLoggable(Level.DEBUG), new byte[1]);
            return null;
        } catch (UnavailableException e) {
            return e;
        } catch (IllegalCallerException e) {
            Module module = Library.class.getModule();
            return new UnavailableException(
                    "This JVM denies Ferrule native access. Start it with --enable-native-access="
                            + (module.isNamed() ? module.getName() : "ALL-UNNAMED") + ".",
                    e);
        } catch (UnsatisfiedLinkError e) {
            return new UnavailableException(
                    "Ferrule's native library does not match its classes: " + e.getMessage(), e);
        }
    }

    /** The name is put together here, since a tool that relocates classes rewrites their names in strings too. */
    private static void refuseRelocation() {
        String home = String.join(".", "org", "ferrule");
        if (!Library.class.getPackageName().equals(home + ".internal.jni")) {
            throw new UnavailableException("Ferrule's classes were relocated, as " + Library.class.getName()
                    + " shows, but its native library knows them by name. Exclude " + home + " from relocation.");
        }
    }

    /** Names and values in turn. The JVM's count of processors comes first, so that a property can replace it. */
    private static String[] settings(String writableFolder) {
        List<String> settings = new ArrayList<>();
        settings.add("ferrule.processors");
        settings.add(Integer.toString(Runtime.getRuntime().availableProcessors()));
        settings.add("ferrule.writable.dir");
        settings.add(writableFolder);
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("ferrule.")) {
                settings.add(name);
                settings.add(System.getProperty(name, ""));
            }
        }
        return settings.toArray(String[]::new);
    }

    /** Called by the native library. */
    static void log(boolean warning, String message) {
        LOG.log(warning ? Level.WARNING : Level.DEBUG, message);
    }

    private static native long modelHash();

    private static native String version();

    private static native String[] libraries();

    private static native void initialize(String[] settings, boolean verbose, byte[] scratch);

    /** Keeps the library in the process after its class loader has gone, because a driver may still call into it. */
    public static native void keepLoaded();

    /** Returns the address of the C function for a callback type, which calls {@code Callback.dispatch}. */
    public static native long callback(String type);

    /** Throws for a status. The detail, such as a compiler's log, goes on lines of its own after the explanation. */
    public static native void fail(String library, String function, int status, String detail);
}
