package org.ferrule.packaging;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.ferrule.Device;
import org.ferrule.Source;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUstream;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Eventually;
import org.ferrule.testing.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The Windows library in a JDK for Windows, under Wine. OpenCL is this machine's real driver, to which Wine passes the
 * calls. NVRTC is NVIDIA's real DLL, and the CUDA driver is the fake one.
 */
@Tag("release")
class WindowsTest {
    private static final String ROOT = System.getenv("FERRULE_WINDOWS_ROOT");
    private static final Path JAR = Checkout.jar("ferrule");

    @Test
    void theSelfTestPassesOnTheRealOpenClDriver() throws Exception {
        String printed = java(List.of(), "-jar", windows(JAR));
        assertContains(printed, "on Windows", "OpenCL.dll", "A kernel ran right.", "Java's own exceptions");
    }

    @Test
    void theObjectApisTestsPassOnTheRealOpenClDriver() throws Exception {
        String path = windows(Checkout.ROOT.resolve("java/ferrule/build/test-lib/*"));
        String printed = java(
                List.of(),
                "-Xmx4g",
                "-Dtests.openclOnly=true",
                "-cp",
                path,
                Suite.class.getName(),
                "org.ferrule",
                "org.ferrule.memory");
        assertContains(printed, "tests passed on opencl:0", " 0 failed");
        printed.lines()
                .filter(line -> line.matches("SKIPPED .*|\\d+ (tests )?passed.*"))
                .forEach(line -> System.out.println("Under Wine: " + line));
    }

    @Test
    void nvidiasWheelsAndAnIncludeFolderAreFound(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("name.h"), "#define NAME found\n");
        assertEquals("[found]", onFakeCuda(Compile.class, windows(folder)));
    }

    @Test
    void threadsThatCalledBackEndWhileTheJvmStartsThreadsAndCollects() throws Exception {
        assertEquals("200", onFakeCuda(CallBack.class));
    }

    /** Wine zeroes the pages that it is given back. Windows does so only when it needs them. */
    @Test
    void closingABufferGivesItsPagesBack() throws Exception {
        assertEquals("7 0", onFakeCuda(Close.class));
    }

    static final class Compile {
        public static void main(String[] args) {
            Source source = Source.of("#include <cuda_fp16.h>\n#include <name.h>\n__global__ void NAME(__half h) {}");
            try (Device device = Device.best()) {
                System.out.println(device.compile(source.option("-I" + args[0])).kernelNames());
            }
        }
    }

    static final class CallBack {
        public static void main(String[] args) throws InterruptedException {
            Queue<Thread> callers = new ConcurrentLinkedQueue<>();
            try (Device device = Device.best()) {
                CU.cuCtxPushCurrent(CUcontext.of(device));
                for (int i = 0; i < 200; i++) {
                    CU.cuLaunchHostFunc(CUstream.of(device.queue()), () -> callers.add(Thread.currentThread()));
                    Thread collector = new Thread(System::gc);
                    collector.start();
                    collector.join();
                }
                Eventually.assertBecomes(
                        () -> callers.size() == 200 && callers.stream().noneMatch(Thread::isAlive),
                        "the driver's threads leave the JVM");
            }
            System.out.println(callers.size());
        }
    }

    static final class Close {
        public static void main(String[] args) {
            HostBuffer buffer = HostBuffer.allocate(64 << 20);
            ByteBuffer window = buffer.asByteBuffer().put(1 << 20, (byte) 7);
            byte before = window.get(1 << 20);
            buffer.close();
            System.out.println(before + " " + window.get(1 << 20));
        }
    }

    private static String onFakeCuda(Class<?> main, String... arguments) throws Exception {
        List<String> words = new ArrayList<>(List.of("-cp", classPath()));
        words.add(main.getName());
        words.addAll(List.of(arguments));
        return java(
                List.of("FERRULE_CUDA_LIBRARY=" + windows(ROOT + "/dlls/fake.dll"), "FAKE_CUDA_VERSION=13000"),
                words.toArray(String[]::new));
    }

    private static String java(List<String> variables, String... arguments) throws Exception {
        assumeTrue(ROOT != null, "FERRULE_WINDOWS_ROOT is not set; ./dev sets it where there are apt and micromamba");
        // The OpenCL driver is a Linux library. It reads the path of a header, such as C:/users/a.h, as a relative one.
        Path drives = Files.createDirectories(Path.of(ROOT, "drives"));
        if (!Files.exists(drives.resolve("C:"), LinkOption.NOFOLLOW_LINKS)) {
            Files.createSymbolicLink(drives.resolve("C:"), Path.of(ROOT, "prefix/drive_c"));
        }
        List<String> words = new ArrayList<>(List.of(
                "env",
                "--unset=FERRULE_NVRTC_LIBRARY",
                "POCL_EXTRA_BUILD_FLAGS=-I" + drives,
                "FERRULE_CACHE_SIZE=0",
                "WINEPREFIX=" + ROOT + "/prefix",
                "WINEDEBUG=-all",
                "WINEDLLOVERRIDES=mscoree=;mshtml=",
                "WINEPATH=" + windows(ROOT + "/dlls"),
                "VIRTUAL_ENV=" + windows(ROOT + "/python"),
                // PoCL is a Linux library here, so the Windows library cannot keep it from taking Wine's signals.
                "POCL_SIGFPE_HANDLER=0"));
        words.addAll(variables);
        words.addAll(List.of("wine", ROOT + "/jdk/Library/lib/jvm/bin/java.exe"));
        words.addAll(List.of(arguments));
        return Command.output(Checkout.ROOT.resolve("java/ferrule"), words.toArray())
                .lines()
                .filter(line -> !line.startsWith("wine: "))
                .collect(Collectors.joining("\n"));
    }

    private static String classPath() {
        String unix = System.getProperty("java.class.path");
        return windows(JAR)
                + Arrays.stream(unix.split(File.pathSeparator, -1))
                        .map(entry -> ";" + windows(entry))
                        .collect(Collectors.joining());
    }

    private static String windows(Object path) {
        return "Z:" + path.toString().replace('/', '\\');
    }
}
