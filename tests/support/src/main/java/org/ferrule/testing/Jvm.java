package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.ferrule.Device;

/** Runs a class in a JVM of its own, for whatever depends on how a process starts, or could end it. */
public final class Jvm {
    public record Result(int status, String out, String err) {}

    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** Whether this JVM checks JNI, as those that it starts then do. */
    private static final boolean CHECKED =
            ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xcheck:jni");

    /** What such a JVM prints when it sees the signal guard's handler. */
    private static final String GUARD_NOTICE =
            "(?m)^(Warning: SIG\\w+ handler modified!|Signal Handlers:|Consider using jsig.*| *SIG\\w+: .*|.*\\*\\*\\* (Handler was|Expected).*)\\n?";

    private final ProcessBuilder builder = new ProcessBuilder();
    /** Java's own copy: Khronos's loader cuts the process's OCL_ICD_FILENAMES short as it parses it. */
    private final Map<String, String> environment = builder.environment();

    private final List<String> options = new ArrayList<>(List.of(NATIVE_ACCESS));
    private final List<String> starter = new ArrayList<>();
    private final String main;
    private String classPath = System.getProperty("java.class.path");
    private String home = System.getProperty("java.home");

    private Jvm(String main) {
        this.main = main;
    }

    public static Jvm running(Class<?> main) {
        return new Jvm(main.getName());
    }

    /** Takes a class's name, or the path of a source file. */
    public static Jvm running(String main) {
        return new Jvm(main);
    }

    /** Returns a loader of the class path that shares none of its classes with this one. */
    public static URLClassLoader newLoader() throws IOException {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    public Jvm classPath(String path) {
        classPath = path;
        return this;
    }

    public Jvm option(String option) {
        options.add(option);
        return this;
    }

    /** Makes {@code Device.best()} open this device. */
    public Jvm on(Device device) {
        return option("-Dferrule.device=" + device.info().id());
    }

    /** Uses a JDK of at least this version: this one, or the one that the build has found. Else it skips the test. */
    public Jvm withJdk(int version) {
        if (Runtime.version().feature() < version) {
            home = System.getProperty("tests.newerJdk", "");
            assumeFalse(home.isEmpty(), "no JDK " + version + " or newer is installed");
        }
        return this;
    }

    public Jvm withoutNativeAccess() {
        options.remove(NATIVE_ACCESS);
        return this;
    }

    /** Has a command start the JVM, which it gets as its last arguments. */
    public Jvm through(List<String> command) {
        starter.addAll(command);
        return this;
    }

    public Jvm variable(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public Result run(String... arguments) throws IOException, InterruptedException {
        Path out = Files.createTempFile("ferrule-", ".out");
        Path err = Files.createTempFile("ferrule-", ".err");
        List<String> command = new ArrayList<>(starter);
        command.add(Path.of(home, "bin", "java").toString());
        command.addAll(List.of("-cp", classPath));
        command.add("-XX:ErrorFile=" + err);
        command.addAll(CHECKED ? List.of("-Xcheck:jni") : List.of());
        command.addAll(options);
        command.add(main);
        command.addAll(List.of(arguments));
        Process process = builder.command(command)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            assertTrue(process.waitFor(170, TimeUnit.SECONDS), main + " did not end");
            String printed = text(out).replaceAll(GUARD_NOTICE, "").strip();
            assertFalse(printed.matches("(?s).*WARNING(: JNI| in native method).*"), printed);
            return new Result(process.exitValue(), printed, text(err));
        } finally {
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** Returns what it printed, and fails unless it ended well. */
    public String output(String... arguments) throws IOException, InterruptedException {
        Result result = run(arguments);
        assertEquals(0, result.status(), result::toString);
        return result.out();
    }

    private static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).strip();
    }
}
