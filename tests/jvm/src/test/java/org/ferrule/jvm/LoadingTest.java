package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Program;
import org.ferrule.cuda.CUexecAffinityParam;
import org.ferrule.cuda.CUsynchronizationPolicy;
import org.ferrule.error.CompileException;
import org.ferrule.error.UnavailableException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
    @Test
    void withNoDriverTheListIsEmptyAndBestSaysWhatToInstall() throws Exception {
        String output = Jvm.running(Survey.class)
                .option("-Dferrule.cuda.library=libnocuda.so.1")
                .variable("FERRULE_OPENCL_LIBRARY", "libnoopencl.so.1")
                .output();
        assertContains(
                output,
                "[]\nCU_SYNC_POLICY_SPIN 0\n",
                "libnocuda.so.1",
                "NVIDIA's driver",
                "libnoopencl.so.1",
                "pocl-opencl-icd");
    }

    @Test
    void aLoaderWithNoPlatformSaysWhatToInstall(@TempDir Path empty) throws Exception {
        assumeTrue(
                Device.list().stream().anyMatch(info -> info.backend() == Backend.OPENCL), "there is no OpenCL loader");
        String output = Jvm.running(Survey.class)
                .variable("OCL_ICD_VENDORS", empty.toString())
                .variable("OCL_ICD_FILENAMES", "")
                .variable("CUDA_VISIBLE_DEVICES", "")
                .output();
        assertContains(output, "[]\n", "no usable device", "pocl-opencl-icd");
    }

    @Test
    void aDriverThatDoesNotLoadIsNamedWithTheReason(@TempDir Path vendors) throws Exception {
        assumeTrue(
                Device.list().stream().anyMatch(info -> info.backend() == Backend.OPENCL), "there is no OpenCL loader");
        Path driver = Files.writeString(vendors.resolve("libbroken.so"), "This is no library. ".repeat(10));
        Files.writeString(vendors.resolve("broken.icd"), driver + "\n");
        String output = Jvm.running(Best.class)
                .variable("OCL_ICD_VENDORS", vendors + "/")
                .variable("OCL_ICD_FILENAMES", "")
                .variable("CUDA_VISIBLE_DEVICES", "")
                .output();
        assertContains(output, "The OpenCL driver " + driver, "broken.icd", "invalid ELF header");
        assertFalse(output.contains("pocl-opencl-icd"), output);
    }

    @Test
    void anUnknownPlatformListsThoseInTheJar() throws Exception {
        assertContains(Jvm.running(Best.class).option("-Dos.arch=vax").output(), "[]\n", "-vax. It has: ");
    }

    @OnEveryDevice(Backend.CUDA)
    void withoutNvrtcCudaOpensAndCompilingSaysWhatToInstall(Device device) throws Exception {
        Jvm.Result result = Jvm.running(Use.class)
                .on(device)
                .option("-Dferrule.nvrtc.library=libnonvrtc.so")
                .run();
        assertContains(result.err(), "UnavailableException", "libnonvrtc.so", "nvidia-cuda-nvrtc");
    }

    @Test
    void theLibraryLeavesNothingBehindAndFindsAnotherFolder(@TempDir Path temporary) throws Exception {
        Path odd = Files.createDirectory(temporary.resolve("a b"));
        String output = Jvm.running(Use.class)
                .option("-Dferrule.tmpdir=" + temporary.resolve("missing"))
                .option("-Djava.io.tmpdir=" + odd)
                .output();
        assertEquals("right", output);
        assertArrayEquals(new String[0], odd.toFile().list());
    }

    @Test
    void eightJvmsStartAtOnceBesideALeftoverThatIsCutShort(@TempDir Path temporary) throws Exception {
        Path leftover = Files.createDirectory(temporary.resolve("ferrule-1"));
        Files.write(leftover.resolve(System.mapLibraryName("ferrule")), new byte[] {0x7f, 'E', 'L', 'F'});
        Threads.run(8, index -> assertDoesNotThrow(() -> assertLoadsWith(temporary.toString())));
    }

    @Test
    void aFolderThatIsReadOnlyOrHasAnAccentIsNoObstacle(@TempDir Path temporary) throws Exception {
        // Not even the superuser can write there.
        assertLoadsWith("/proc");
        // Java cannot name such a folder in every locale, but a shell can.
        String folder = temporary + "/caf$(printf '\\303\\251')";
        Path options = temporary.resolve("options");
        String script = "mkdir \"%1$s\" && echo \"-Djava.io.tmpdir=%1$s\" > %2$s".formatted(folder, options);
        assertEquals(0, new ProcessBuilder("sh", "-c", script).start().waitFor());
        for (String locale : List.of("C", "C.UTF-8")) {
            Jvm jvm = Jvm.running(Load.class).option("@" + options).variable("LC_ALL", locale);
            assertEquals("1", jvm.output());
        }
    }

    @Test
    void aFolderThatAllowsNoExecutionIsPassedOver(@TempDir Path temporary) throws Exception {
        // Only the JVM that is started sees the mount.
        String mount = "mount -t tmpfs -o noexec none " + temporary;
        int status =
                new ProcessBuilder("sh", "-c", "unshare -rm " + mount).start().waitFor();
        assumeTrue(status == 0, "a process cannot have mounts of its own here");
        Jvm jvm = Jvm.running(Load.class)
                .through(List.of("unshare", "-rm", "sh", "-c", mount + " && exec \"$@\"", "sh"))
                .option("-Djava.io.tmpdir=" + temporary);
        assertEquals("1", jvm.output());
    }

    private static void assertLoadsWith(String temporary) throws Exception {
        assertEquals(
                "1",
                Jvm.running(Load.class).option("-Djava.io.tmpdir=" + temporary).output());
    }

    @OnEveryDevice
    void sigtermAfterABuildRunsTheShutdownHooks(Device device) throws Exception {
        Jvm.Result result = Jvm.running(Terminated.class)
                .on(device)
                .variable("FERRULE_CACHE_SIZE", "0")
                .run();
        assertEquals(List.of(143, "hook"), List.of(result.status(), result.out()));
    }

    @Test
    void twoClassLoadersEachGetTheLibrary() throws Exception {
        assertEquals("right\nright", Jvm.running(TwoLoaders.class).output());
    }

    @OnEveryDevice
    void checkedJniHasNoComplaint(Device device) throws Exception {
        String output = Jvm.running(Use.class).option("-Xcheck:jni").on(device).output();
        assertContains(output, "right");
        assertFalse(output.contains("WARNING"), output);
    }

    @OnEveryDevice
    void theJvmExitsWithWorkAndFuturesPending(Device device) throws Exception {
        assertEquals("hook", Jvm.running(Leave.class).on(device).output());
    }

    @Test
    void aLeakIsLoggedOnce() throws Exception {
        String log = Jvm.running(Leak.class).run().err();
        assertEquals(
                1,
                log.lines()
                        .filter(line -> line.contains("A HostBuffer was never closed"))
                        .count(),
                log);
    }

    static final class Best {
        public static void main(String[] args) {
            System.out.println(Device.list());
            System.out.println(
                    assertThrows(UnavailableException.class, Device::best).getMessage());
        }
    }

    static final class Survey {
        public static void main(String[] args) {
            System.out.println(Device.list());
            System.out.println(CUsynchronizationPolicy.stringFor(2) + " "
                    + CUexecAffinityParam.create().type());
            Best.main(args);
        }
    }

    /** Goes through every kind of native call. */
    public static final class Use {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                Kernel add = Kernels.common(device).kernel("add");
                int[] data = IntStream.range(0, 3 << 20).toArray();
                DeviceArray<int[]> array = device.upload(data);
                assertThrows(IllegalArgumentException.class, () -> add.launch(Grid.exactly(1), data, 1));
                assertThrows(CompileException.class, () -> Kernels.compile(device, "oops"));
                add.launch(device.newQueue(), Grid.exactly(data.length), array, 1);
                device.queue().borrow(array).close();
                HostBuffer first = device.allocatePinned(4);
                array.slice(0, 1)
                        .downloadAsync(device.queue(), first)
                        .toFuture()
                        .join();
                assertEquals(1, first.getInt(0));
                assertArrayEquals(IntStream.rangeClosed(1, data.length).toArray(), array.download());
                System.out.println("right");
            }
        }
    }

    static final class TwoLoaders {
        public static void main(String[] args) throws Exception {
            for (int i = 0; i < 2; i++) {
                Jvm.newLoader()
                        .loadClass(Use.class.getName())
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) args);
                System.gc();
            }
        }
    }

    static final class Leave {
        public static void main(String[] args) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            Device device = Device.best();
            Program kernels = Kernels.common(device);
            DeviceArray<int[]> array = device.upload(new int[3 << 20]);
            Kernels.slowCopy(kernels, device.queue(), array, array);
            device.queue().finish();
            Kernels.slowCopy(kernels, device.queue(), array, array);
            assertFalse(device.queue().mark().toFuture().isDone());
        }
    }

    static final class Load {
        public static void main(String[] args) {
            try (HostBuffer buffer = HostBuffer.allocate(1)) {
                System.out.println(buffer.size());
            }
        }
    }

    static final class Terminated {
        public static void main(String[] args) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            Kernels.common(Device.best());
            new ProcessBuilder(
                            "sh", "-c", "kill -TERM " + ProcessHandle.current().pid())
                    .start();
            Thread.sleep(100_000);
        }
    }

    static final class Leak {
        public static void main(String[] args) throws InterruptedException {
            for (int i = 0; i < 10; i++) {
                assertEquals(1, HostBuffer.allocate(1).size());
                System.gc();
                Thread.sleep(100);
            }
        }
    }
}
