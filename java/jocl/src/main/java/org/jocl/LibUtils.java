package org.jocl;

import org.ferrule.internal.dropin.Libraries;

/** Loads native libraries of a program's own. */
public class LibUtils {
    private LibUtils() {}

    /** Returns the name that a library's file has on this system. */
    public static String createLibraryFileName(String libraryName) {
        return System.mapLibraryName(libraryName);
    }

    /** Returns a name with this system and processor after it, such as {@code name-linux-x86_64}. */
    public static String createPlatformLibraryName(String baseName) {
        return baseName + "-" + Libraries.system() + "-" + Libraries.processor();
    }

    /** Loads a library from the library path, or else from the resources in {@code /lib}, after those that it needs. */
    public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
        Libraries.load(LibUtils.class, libraryName, dependentLibraryNames);
    }
}
