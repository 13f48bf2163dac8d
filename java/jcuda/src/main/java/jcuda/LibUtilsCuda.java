package jcuda;

/** Loads native libraries of a program's own. */
public class LibUtilsCuda {
    private LibUtilsCuda() {}

    /** Calls {@link LibUtils#loadLibrary}. */
    public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
        LibUtils.loadLibrary(libraryName, dependentLibraryNames);
    }
}
