package org.ferrule.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit tests without Gradle, and says where they ran. The GPU bundle and {@code ./dev test-drivers} use it. Each
 * argument is a package or the end of a class's name. With no argument, it runs all tests on the class path.
 */
public final class Suite implements TestExecutionListener {
    private static final int FRAMES_SHOWN = 4;

    /** By display name, which for a test on a device is the device's id. */
    private final Map<String, Integer> passes = new TreeMap<>();

    private int failed;
    private int skipped;

    /** How far the run has got. It is empty once the run has ended. */
    private volatile String progress = "";

    private Suite() {}

    public static void main(String[] args) {
        String[] classes = Arrays.stream(args.length == 0 ? new String[] {"Test"} : args)
                .map(Suite::patternOf)
                .toArray(String[]::new);
        // Java copies the environment when it is first asked, which Jvm needs to be before OpenCL starts.
        Objects.requireNonNull(System.getenv());
        Suite suite = new Suite();
        // A run that a time limit ends should still tell a slow machine from a test that hangs.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print(suite.progress)));
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectPackage("org.ferrule"))
                                .filters(ClassNameFilter.includeClassNamePatterns(classes))
                                .build(),
                        suite);
        suite.progress = "";
        System.exit(suite.report(args.length == 0) ? 0 : 1);
    }

    private static String patternOf(String name) {
        return name.matches("[a-z.]+") ? Pattern.quote(name) + "\\.\\w+Test" : ".*" + Pattern.quote(name);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        progress = String.format(
                "STOPPED in %s, which began at %s. Before it, %d had passed and %d failed.%n",
                name(test), Instant.now(), passed(), failed);
    }

    private int passed() {
        return passes.values().stream().mapToInt(Integer::intValue).sum();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skipped++;
        System.out.println("SKIPPED " + name(test) + ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (thrown == null) {
            passes.merge(test.getDisplayName(), test.isTest() ? 1 : 0, Integer::sum);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            executionSkipped(test, String.valueOf(thrown.getMessage()));
        } else {
            failed++;
            System.out.println("FAILED " + name(test));
            for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
                System.out.println("  " + cause);
                Arrays.stream(cause.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("org.ferrule"))
                        .limit(FRAMES_SHOWN)
                        .forEach(frame -> System.out.println("    at " + frame));
            }
        }
    }

    /** Only the whole suite is sure to have tests for both back ends. */
    private boolean report(boolean whole) {
        List<DeviceInfo> used = Device.list().stream()
                .filter(info -> passes.containsKey(info.id()))
                .toList();
        for (DeviceInfo info : used) {
            System.out.println(passes.get(info.id()) + " tests passed on " + info + ", " + info.driver());
        }
        for (Backend backend : Backend.values()) {
            boolean ran = used.stream()
                    .anyMatch(info -> info.backend() == backend && info.vendor().contains("NVIDIA"));
            if (whole && hasNvidiaGpu() && !ran) {
                failed++;
                System.out.println("FAILED: this machine has an NVIDIA GPU, but no test ran on it through " + backend);
            }
        }
        Coverage.report();
        int passed = passed();
        System.out.println(passed + " passed, " + failed + " failed, " + skipped + " skipped");
        return failed == 0 && passed > 0;
    }

    /** Asks the kernel too, since Ferrule not finding the GPU is the very failure to catch. */
    private static boolean hasNvidiaGpu() {
        return Files.exists(Path.of("/dev/nvidiactl"))
                || Device.list().stream().anyMatch(info -> info.vendor().contains("NVIDIA"));
    }

    private static String name(TestIdentifier test) {
        return test.getSource().orElse(null) instanceof MethodSource method
                ? method.getJavaClass().getSimpleName() + "." + method.getMethodName() + " " + test.getDisplayName()
                : test.getDisplayName();
    }
}
