package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Grid;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test needs a JVM in which PoCL has not started, and in which nothing has thrown yet. */
class SignalGuardTest {
    private static final String UNHARMED = "ArithmeticException\nthe kernel ran\nArithmeticException";

    @Test
    void javaStillDividesAndAKernelsDivisionIsSurvived() throws Exception {
        assertEquals(UNHARMED, Jvm.running(Divide.class).output(pocl()));
    }

    /** With two platforms, ocl-icd starts them as it loads them. It puts Oclgrind first, which claims to be a GPU. */
    @Test
    void theGuardIsInTimeBesideAnotherPlatform(@TempDir Path vendors) throws Exception {
        Path oclgrind = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
        Path pocl = Path.of("/etc/OpenCL/vendors/pocl.icd");
        assumeTrue(Files.exists(oclgrind) && Files.exists(pocl), "Oclgrind or PoCL is not installed");
        Files.writeString(vendors.resolve("oclgrind.icd"), oclgrind.toString());
        Files.copy(pocl, vendors.resolve("pocl.icd"));
        assertEquals(
                UNHARMED,
                Jvm.running(Divide.class)
                        .variable("OCL_ICD_VENDORS", vendors + "/")
                        .output("opencl:1"));
    }

    /** This shows that the tests above can fail, and that the switch works. */
    @Test
    void withoutTheGuardOneOfThemFails() throws Exception {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "only x86 traps on a division");
        Jvm.Result result =
                Jvm.running(Divide.class).option("-Dferrule.signal.guard=false").run(pocl());
        assertNotEquals(UNHARMED, result.out());
    }

    @Test
    void withoutTheGuardTheSelfTestFails() throws Exception {
        Jvm unguarded = Jvm.running(Divide.class).option("-Dferrule.signal.guard=false");
        assumeTrue(unguarded.run(pocl()).out().startsWith("7"), "this PoCL leaves Java's division alone");
        Jvm.Result result = Jvm.running(Class.forName("org.ferrule.Diagnosis"))
                .option("-Dferrule.signal.guard=false")
                .run();
        assertContains(result.out().substring(result.out().indexOf(pocl())), "FAILED: ");
        assertEquals(1, result.status());
    }

    @Test
    void withLibjsigTheJvmChainsTheHandlersItself() throws Exception {
        Path jsig = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
        assumeTrue(Files.exists(jsig), "this runtime has no libjsig");
        assertContains(
                Jvm.running(Divide.class)
                        .variable("LD_PRELOAD", jsig.toString())
                        .output(pocl()),
                "ArithmeticException\nthe kernel ran");
    }

    @Test
    void everyBuildSucceedsWhileOtherThreadsAllocateAndTrap() throws Exception {
        assertEquals(
                "30 of 30",
                Jvm.running(Build.class).variable("POCL_KERNEL_CACHE", "0").output(pocl()));
    }

    private static String pocl() {
        Optional<DeviceInfo> pocl = Device.list().stream()
                .filter(info -> info.driver().contains("PoCL"))
                .findFirst();
        assumeTrue(pocl.isPresent(), "PoCL is not installed");
        return pocl.get().id();
    }

    private static Device open(String id) {
        System.setProperty("ferrule.device", id);
        return Device.best();
    }

    static final class Divide {
        static volatile int zero;

        public static void main(String[] args) {
            try (Device device = open(args[0])) {
                // First of all, since an earlier NullPointerException hides the fault.
                divide();
                DeviceArray<int[]> array = device.upload(new int[] {7});
                Kernels.compile(device, "KERNEL divide(GLOBAL int* a, int by) { *a /= by; }")
                        .kernel("divide")
                        .launch(Grid.exactly(1), array, 0);
                device.queue().finish();
                System.out.println("the kernel ran");
                divide();
            }
        }

        static void divide() {
            try {
                System.out.println(7 / zero);
            } catch (ArithmeticException e) {
                System.out.println("ArithmeticException");
            }
        }
    }

    static final class Build {
        static volatile int[] garbage;

        public static void main(String[] args) {
            for (int i = 0; i < 2; i++) {
                Thread thread = new Thread(Build::disturb);
                thread.setDaemon(true);
                thread.start();
            }
            int right = 0;
            try (Device device = open(args[0])) {
                for (int i = 0; i < 30; i++) {
                    DeviceArray<int[]> array = device.allocate(int[].class, 1);
                    Kernels.compile(device, "KERNEL set(GLOBAL int* a) { *a = " + i + "; }")
                            .kernel("set")
                            .launch(Grid.exactly(1), array);
                    right += array.download()[0] == i ? 1 : 0;
                }
            }
            System.out.println(right + " of 30");
        }

        static void disturb() {
            for (int i = 0; ; i++) {
                try {
                    garbage = i % 1000 == 0 ? null : new int[1000];
                    garbage[0] = i;
                } catch (NullPointerException e) {
                    Thread.onSpinWait();
                }
            }
        }
    }
}
