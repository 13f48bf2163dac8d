package jcuda;

import java.util.Locale;
import org.ferrule.internal.dropin.Libraries;

/** Loads native libraries of a program's own. */
public class LibUtils {
    /** An operating system. */
    public enum OSType {
        ANDROID,
        APPLE,
        LINUX,
        SUN,
        WINDOWS,
        UNKNOWN
    }

    /** A kind of processor. */
    public enum ArchType {
        PPC,
        PPC_64,
        SPARC,
        X86,
        X86_64,
        ARM,
        ARM64,
        AARCH64,
        MIPS,
        MIPS64,
        RISC,
        UNKNOWN
    }

    private LibUtils() {}

    /** Returns this machine's operating system. */
    public static OSType calculateOS() {
        return OSType.valueOf(Libraries.system().toUpperCase(Locale.ROOT));
    }

    /** Returns this machine's kind of processor. */
    public static ArchType calculateArch() {
        return ArchType.valueOf(Libraries.processor().toUpperCase(Locale.ROOT));
    }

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
