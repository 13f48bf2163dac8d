package org.ferrule.jvm;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;

class LeakTraceTest {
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
    void arraysThatAreLeftForTheirDeviceToCloseCauseNoWarning(Device device) throws Exception {
        Jvm.Result result = Jvm.running(LeakTwice.class).on(device).run();
        assertEquals(0, result.status(), result::toString);
        assertFalse(result.err().contains("never closed"), result::toString);
    }

    @OnEveryDevice
    void aTracedLeakIsLoggedOnceForEachPlace(Device device) throws Exception {
        String log = Jvm.running(LeakTwice.class)
                .option("-Dferrule.leaks.trace=true")
                .on(device)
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
}
