package org.ferrule.internal.kernel;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.ferrule.Source;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeTranslator;

/** Makes one source of translated kernels, and writes it out for those who want to read it. */
public final class Sources {
    private static final String PRELUDE_FILE = "ferrule_java.h";

    private Sources() {}

    /** Returns a name for a kernel that is an identifier of C, whatever the method is called. */
    static String symbolFor(String method, int number) {
        return "java_" + number + "_" + method.replaceAll("[^A-Za-z0-9]+", "_");
    }

    /** Returns a source of the prelude and some kernels. {@code owner} names the file of a dump. */
    public static Source of(Target target, Relaxed relaxed, Class<?> owner, String kernels) {
        boolean isCuda = target.isCuda();
        String[] options = NativeTranslator.options(
                isCuda, target.hasDouble(), target.hasLongAtomics(), target.hasExactDivision(), relaxed.rounding());
        String folder = System.getProperty("ferrule.dump.dir", System.getenv().getOrDefault("FERRULE_DUMP_DIR", ""));
        if (!folder.isEmpty()) {
            String text =
                    "// Options: " + String.join(" ", options) + "\n#include \"" + PRELUDE_FILE + "\"\n\n" + kernels;
            String name = "%s-%08x.%s"
                    .formatted(
                            owner.getNestHost().getSimpleName().replaceAll("\\W", "_"),
                            text.hashCode(),
                            isCuda ? "cu" : "cl");
            dump(folder, name, text);
        }
        Source source = Source.of(NativeTranslator.prelude() + "\n" + kernels);
        for (String option : options) {
            source = source.option(option);
        }
        return source;
    }

    private static void dump(String folder, String name, String text) {
        try {
            Path place = Files.createDirectories(Path.of(folder));
            Files.writeString(place.resolve(PRELUDE_FILE), NativeTranslator.prelude());
            Files.writeString(place.resolve(name), text);
        } catch (IOException | InvalidPathException e) {
            Library.LOG.log(
                    Level.WARNING, "ferrule.dump.dir is \"" + folder + "\", but no file can be written there.", e);
        }
    }
}
