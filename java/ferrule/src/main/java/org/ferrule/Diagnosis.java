package org.ferrule;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.ferrule.SelfTest.Outcome;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.Library;

/**
 * {@code java -jar ferrule.jar}: says what Ferrule finds on this machine, and runs {@link SelfTest} on each device.
 *
 * <p>Each test has a JVM of its own, so that a driver that crashes or hangs is reported like any other failure. The exit
 * status is 0 if at least one device passed and none failed.
 */
final class Diagnosis {
    private static final int PATIENCE_SECONDS = 120;

    private Diagnosis() {}

    public static void main(String[] args) throws IOException, InterruptedException, URISyntaxException {
        // This copies the environment. Khronos's loader cuts OCL_ICD_FILENAMES short in the original as it parses it.
        ProcessBuilder child = new ProcessBuilder().redirectErrorStream(true);
        child.environment();
        System.out.println("Java " + Runtime.version() + " on " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch"));
        List<String> libraries;
        try {
            libraries = Library.survey();
        } catch (FerruleException e) {
            System.out.println(e.getMessage());
            System.exit(1);
            return;
        }
        libraries.forEach(System.out::println);
        List<DeviceInfo> devices = Device.list();
        // What is wrong with a library has been said already.
        Discovery.misses(List.of(Backend.values())).stream()
                .filter(miss -> libraries.stream().noneMatch(miss::contains))
                .forEach(System.out::println);
        System.out.println(devices.isEmpty() ? "\nThere is no device." : "");
        Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);
        for (DeviceInfo info : devices) {
            System.out.println(info + ": " + info.kind() + ", " + (info.memory() >> 20) + " MiB, " + info.driver());
            outcomes.add(run(child.command(commandFor(info))));
        }
        System.exit(outcomes.contains(Outcome.PASSED) && !outcomes.contains(Outcome.FAILED) ? 0 : 1);
    }

    private static List<String> commandFor(DeviceInfo info) throws URISyntaxException {
        Path own = Path.of(Diagnosis.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String temporary = System.getProperty("java.io.tmpdir");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + new File(temporary, "hs_err_pid%p.log"),
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path", "") + File.pathSeparator + own));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("ferrule."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        // A program from the cache would leave the driver's compiler untested.
        command.addAll(List.of("-Dferrule.cache.size=0", "-Dferrule.device=" + info.id(), SelfTest.class.getName()));
        return command;
    }

    private static Outcome run(ProcessBuilder child) throws IOException, InterruptedException {
        Process process = child.start();
        Thread echo = new Thread(() -> process.inputReader().lines().forEach(line -> System.out.println("  " + line)));
        echo.setDaemon(true);
        echo.start();
        boolean hasEnded = process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS);
        // Process.destroy would also close the stream that is being read.
        process.toHandle().destroyForcibly();
        echo.join(TimeUnit.SECONDS.toMillis(5));
        if (!hasEnded) {
            System.out.println("  FAILED: The test did not end within " + PATIENCE_SECONDS + " seconds.");
            return Outcome.FAILED;
        }
        for (Outcome outcome : Outcome.values()) {
            if (outcome.status == process.exitValue()) {
                return outcome;
            }
        }
        System.out.println("  FAILED: The JVM died with the status " + process.exitValue() + ".");
        return Outcome.FAILED;
    }
}
