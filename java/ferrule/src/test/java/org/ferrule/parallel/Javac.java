package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Compiles a class at run time, against the tests' own class path. */
public final class Javac {
    private Javac() {}

    /** The class's files and its source stay in a new folder within {@code parent}. */
    public static Class<?> compile(Path parent, String name, String source) throws IOException, ClassNotFoundException {
        Path folder = Files.createTempDirectory(parent, name);
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        log,
                        log,
                        "-g",
                        "-proc:none",
                        "-nowarn",
                        "-encoding",
                        "UTF-8",
                        "-cp",
                        classPath,
                        file.toString());
        assertEquals(0, status, () -> log.toString(StandardCharsets.UTF_8));
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Javac.class.getClassLoader()).loadClass(name);
    }
}
