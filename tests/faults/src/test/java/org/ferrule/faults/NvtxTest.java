package org.ferrule.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

class NvtxTest {
    private static final String PRINTED = "start step\nstart a b\nend 4\nend 3";

    static final class Ranges {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                Device.Range first = device.range("step");
                Device.Range second = device.range("a\0b");
                first.close();
                first.close();
                second.close();
            }
        }
    }

    @Test
    void rangesReachAProfilerOrElseTheLibraryOrElseNothing() throws Exception {
        Jvm jvm = Jvm.running(Ranges.class).variable("FERRULE_NVTX_LIBRARY", "absent");
        assertEquals("", jvm.output());
        assertEquals(
                PRINTED,
                jvm.variable("FERRULE_NVTX_LIBRARY", Fake.FILE.toString()).output());
        assertEquals(
                "injected\n" + PRINTED,
                jvm.variable("NVTX_INJECTION64_PATH", Fake.FILE.toString()).output());
        assertEquals("", jvm.variable("NVTX_INJECTION64_PATH", "absent").output());
    }
}
