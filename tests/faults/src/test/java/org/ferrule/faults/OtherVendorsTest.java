package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Kernel;
import org.ferrule.internal.jni.JvmHealth;
import org.ferrule.internal.jni.Library;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What drivers are known to do that cannot be had here. The fakes imitate them, which does not show that those work. */
@ExtendWith(Fake.class)
class OtherVendorsTest {
    /** The fake complains when two queues use a buffer and its sub-buffer at once, or write one memory object. */
    @ParameterizedTest
    @ValueSource(strings = {"opencl:0", "opencl:1"})
    void disjointSlicesOnSeveralQueuesKeepToTheSpecification(String id) {
        try (Device device = Fake.open(id);
                HostBuffer pinned = device.allocatePinned(16)) {
            Kernel add = Run.compile(device).kernel("add");
            DeviceArray<int[]> array = device.allocate(int[].class, 32);
            List<CommandQueue> queues = List.of(device.newQueue(), device.newQueue(), device.newQueue());
            device.queue().finish();
            pinned.put(0, new int[] {1, 2, 3, 4});
            Fake.stall(true);
            add.launch(Run.FOUR, array.slice(0, 4), 5);
            array.slice(8, 12).uploadAsync(queues.get(0), pinned);
            array.slice(16, 18).fill(queues.get(1), 6);
            // This one starts where no sub-buffer can.
            array.slice(19, 21).fill(queues.get(2), 7);
            array.slice(8, 10).copyTo(queues.get(0), array.slice(30, 32));
            Fake.stall(false);
            assertArrayEquals(
                    new int[] {
                        5, 5, 5, 5, 0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0, 6, 6, 0, 7, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2
                    },
                    array.download());
        }
    }

    @Test
    void fillsAreRightAndDoublesAreAbsentOnADriverLikeApples() {
        try (Device device = Fake.open("opencl:0")) {
            DeviceArray<int[]> array = device.allocate(int[].class, 3);
            array.slice(1, 2).fill(9);
            assertArrayEquals(new int[] {0, 9, 0}, array.download());
            assertFalse(device.info().supportsDouble());
        }
    }

    @Test
    void copiesWorkWhereTheDriverCannotPinOurPages() throws Exception {
        assertEquals(
                "clean",
                Jvm.running(WholeRun.class).variable("FAKE_CONFIDENTIAL", "1").output());
    }

    @ParameterizedTest
    @ValueSource(strings = {"load", "start", "build"})
    void theJvmKeepsItsSignalsFromADriverOfAnyName(String moment) throws Exception {
        Jvm jvm = Jvm.running(Trapping.class).variable("FAKE_SIGNALS", moment).variable("FERRULE_CACHE_SIZE", "0");
        assertEquals("[]", jvm.output());
        assertEquals(99, jvm.option("-Dferrule.signal.guard=false").run().status());
    }

    @Test
    void aGpuThatCuda13HasDroppedGetsTheLibrariesOf12(@TempDir Path toolkit) throws Exception {
        Path libraries = Files.createDirectory(toolkit.resolve("lib64"));
        // Only the names are compared, so one library serves for both.
        Files.createSymbolicLink(libraries.resolve("libnvrtc.so.12"), Fake.nvrtc13());
        Files.createSymbolicLink(libraries.resolve("libnvrtc.so.13"), Fake.nvrtc13());
        Jvm jvm = Jvm.running(Libraries.class)
                .variable("FERRULE_NVRTC_LIBRARY", "")
                .variable("CUDA_HOME", toolkit.toString());
        assertContains(jvm.variable("FAKE_CUDA_CAPABILITY", "7").output(), "libnvrtc.so.12");
        assertContains(jvm.variable("FAKE_CUDA_CAPABILITY", "8").output(), "libnvrtc.so.13");
    }

    static final class Libraries {
        public static void main(String[] args) {
            System.out.println(Library.survey());
        }
    }

    static final class WholeRun {
        public static void main(String[] args) {
            try (Device device = Fake.open("cuda:0")) {
                Run.on(device);
            }
            Fake.assertClean();
            System.out.println("clean");
        }
    }

    /** It does not touch {@link Fake}, which would load the driver before Ferrule does. */
    static final class Trapping {
        public static void main(String[] args) throws InterruptedException {
            System.setProperty("ferrule.device", "opencl:0");
            try (Device device = Device.best()) {
                Thread compiler = new Thread(() -> Run.compile(device));
                compiler.start();
                do {
                    assertEquals(List.of(), JvmHealth.problems());
                } while (compiler.isAlive());
                System.out.println(JvmHealth.problems());
            }
        }
    }
}
