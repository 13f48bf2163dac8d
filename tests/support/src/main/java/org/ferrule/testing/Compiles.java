package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ferrule.Device;

/** Counts another JVM's calls of a compiler, each of which the engine logs. */
public final class Compiles {
    private Compiles() {}

    /** Returns a JVM that opens this device, and has its cache in the folder's {@code cache}. */
    public static Jvm logged(Class<?> main, Device device, Path folder) throws IOException {
        Path settings = Files.writeString(folder.resolve("logging.properties"), """
                handlers = java.util.logging.ConsoleHandler
                java.util.logging.ConsoleHandler.level = ALL
                org.ferrule.level = FINE
                """);
        return Jvm.running(main)
                .option("-Djava.util.logging.config.file=" + settings)
                .option("-Dferrule.cache.dir=" + folder.resolve("cache"))
                .on(device);
    }

    public static long countIn(Jvm.Result result) {
        assertEquals(0, result.status(), result::toString);
        return result.err()
                .lines()
                .filter(line -> line.matches(".*(NVRTC|OpenCL) compiles .*"))
                .count();
    }
}
