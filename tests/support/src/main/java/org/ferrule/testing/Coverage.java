package org.ferrule.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Counts the C functions that this JVM has called. HotSpot logs each native method as it links it, at its first call. */
final class Coverage {
    /** The file that {@code -Xlog:jni+resolve=debug} writes to. */
    private static final String LOG_PROPERTY = "tests.linked";

    private Coverage() {}

    static void report() {
        String file = System.getProperty(LOG_PROPERTY);
        if (file == null) {
            return;
        }
        try {
            String log = Files.readString(Path.of(file));
            for (Class<?> library : CApi.LIBRARIES) {
                List<String> all = CApi.functionsOf(library).stream()
                        .map(CApi::nativeOf)
                        .sorted()
                        .toList();
                List<String> missed = all.stream()
                        .filter(name -> !log.contains(library.getName() + "." + name + " "))
                        .toList();
                System.out.printf(
                        "Called %d of the %d functions of %s.%n",
                        all.size() - missed.size(), all.size(), library.getSimpleName());
                if (Boolean.getBoolean("tests.missed")) {
                    System.out.println("Not called: " + missed);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
