package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** A fault ends a context for the whole process, so it gets one of its own. */
class GpuFaultTest {
    static final class Main {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                Program program = Kernels.compile(device, """
                        KERNEL harmless(GLOBAL int* values) { values[0] = 1; }
                        KERNEL overrun(GLOBAL int* values, LONG index) { values[index] = 1; }""");
                DeviceArray<int[]> array = device.upload(new int[4]);
                HostBuffer pinned = device.allocatePinned(array.byteSize());
                program.kernel("harmless").launch(Grid.exactly(1), array);
                program.kernel("overrun").launch(Grid.exactly(1), array, 1L << 40);
                System.out.println(assertThrows(DriverException.class, array::download));
                assertThrows(
                        DriverException.class,
                        () -> array.downloadAsync(device.queue(), pinned).await());
            }
            System.out.println("closed");
        }
    }

    @OnEveryDevice
    void aLaterCallNamesTheLastLaunchesAndCloseReturns(Device device) throws Exception {
        assumeTrue(device.info().kind() == DeviceInfo.Kind.GPU, "on a CPU device such a kernel ends the process");
        String output = Jvm.running(Main.class).on(device).output();
        assertContains(output, "The cause is earlier work", "newest first: overrun, harmless.", "closed");
    }
}
