package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

/** {@code java -jar ferrule.jar}. {@link SignalGuardTest} has a case in which it must fail. */
class SelfTestTest {
    @Test
    void eachDevicePassesTheSelfTest() throws Exception {
        String output = diagnosis().output();
        for (DeviceInfo info : Device.list()) {
            String library = info.backend() == Backend.CUDA ? "libnvrtc.so" : "The OpenCL loader: /";
            assertContains(output, library, info + ": ", info.driver() + "\n");
        }
        for (String check : List.of("A kernel ran right.", "200 round trips", "slices", "Java's own exceptions")) {
            assertEquals(
                    Device.list().size(),
                    output.lines().filter(line -> line.contains(check)).count(),
                    output);
        }
        assertEquals(output.contains("llvmpipe"), output.contains("ended a loop of 100000 rounds early"), output);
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

    private static Jvm diagnosis() throws ClassNotFoundException {
        return Jvm.running(Class.forName("org.ferrule.Diagnosis"));
    }
}
