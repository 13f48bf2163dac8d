package org.ferrule.jvm;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Soak;
import org.junit.jupiter.api.Test;

/** Buffers that are closed at once must not pile up until the next collection, which a large heap puts off for long. */
class ClosedBuffersTest {
    private static final long TOTAL = 1500 << 20;

    /** Prints by how many MiB the process has grown at most. */
    static final class Main {
        public static void main(String[] args) {
            byte[] data = new byte[Integer.parseInt(args[0])];
            Arrays.fill(data, (byte) 1);
            Device device = args.length > 1 ? Device.best() : null;
            long before = Soak.residentKib();
            long most = before;
            for (long i = 0; i < TOTAL / data.length; i++) {
                try (HostBuffer buffer =
                        device == null ? HostBuffer.allocate(data.length) : device.allocatePinned(data.length)) {
                    buffer.put(0, data);
                }
                most = i % 20 == 0 ? Math.max(most, Soak.residentKib()) : most;
            }
            System.out.println((most - before) >> 10);
        }
    }

    @Test
    void closedBuffersAreNotResident() throws Exception {
        assertGrowthBelow(400, Jvm.running(Main.class), "60000");
    }

    /** An OpenCL GPU's may take 256 MiB before Ferrule asks for a collection, and as much again until they are unpinned. */
    @OnEveryDevice
    void closedPinnedBuffersAreBounded(Device device) throws Exception {
        assertGrowthBelow(800, Jvm.running(Main.class).on(device), "2000000", "pinned");
    }

    private static void assertGrowthBelow(int mebibytes, Jvm jvm, String... arguments) throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/self/status")), "the system does not tell a process's size");
        long growth = Long.parseLong(jvm.option("-Xms2g").option("-Xmx2g").output(arguments));
        assertTrue(growth < mebibytes, () -> "it grew by " + growth + " MiB");
    }
}
