package org.ferrule.jvm;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    static final class LeakTwice {
        public static void main(String[] args) throws Exception {
            try (Device device = Device.best()) {
                for (int i = 0; i < 10; i++) {
                    here(device);
                    there(device);
                }
                assertBecomes(
                        () -> {
                            System.gc();
                            return device.usage().arrays() == 0;
                        },
                        "dropped arrays are collected");
            }
        }

        private static void here(Device device) {
            device.allocate(int[].class, 1);
        }

        private static void there(Device device) {
            device.allocate(int[].class, 1);
        }
    }

    @OnEveryDevice
    void eachDeviceRunsAKernel(Device device) throws Exception {
        String library = device.info().backend() == Backend.CUDA ? "libnvrtc.so" : "The OpenCL loader: /";
        assertContains(
                diagnosis().output(),
                library,
                device.info() + ": ",
                device.info().driver() + "\n  A kernel ran right.");
    }

    @Test
    void withoutLibrariesItSaysWhatToInstallOnce() throws Exception {
        Jvm.Result result = diagnosis()
                .option("-Dferrule.cuda.library=no-cuda.so")
                .option("-Dferrule.opencl.library=no-opencl.so")
                .run();
        assertEquals(1, result.status(), result::toString);
        assertContains(result.out(), "no-cuda.so", "install NVIDIA's driver", "There is no device.");
        assertEquals(
                1,
                result.out()
                        .lines()
                        .filter(line -> line.contains("no-opencl.so"))
                        .count(),
                result.out());
    }

    @OnEveryDevice
    void aTracedLeakIsLoggedOnceForEachPlace(Device device) throws Exception {
        String log = Jvm.running(LeakTwice.class)
                .option("-Dferrule.leaks.trace=true")
                .option("-Dferrule.device=" + device.info().id())
                .run()
                .err();
        assertEquals(
                2,
                log.lines()
                        .filter(line -> line.contains("A DeviceArray was never closed"))
                        .count(),
                log);
        assertContains(log, "LeakTwice.here(", "LeakTwice.there(");
    }

    private static Jvm diagnosis() throws ClassNotFoundException {
        return Jvm.running(Class.forName("org.ferrule.Diagnosis"));
    }
}
