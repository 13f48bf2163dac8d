package org.ferrule.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;

class ReadmeTest {
    @OnEveryDevice
    void theExamplesRun(Device device) throws Exception {
        assertEquals("[11.0, 22.0, 33.0]", output(AddInJava.class, device));
        assertEquals("[11.0, 22.0, 33.0]", output(VectorAdd.class, device));
    }

    @OnEveryDevice
    void theManualsExamplesPrintWhatItSays(Device device) throws Exception {
        assertEquals(
                "[2.0, 4.0, 6.0, 8.0]\n[0, 8, 9, -1]\n200.0\n159 [5, 7, 9]",
                output(Tour.class, device).replace("\r", ""));
    }

    private static String output(Class<?> sample, Device device) throws Exception {
        return Jvm.running(sample)
                .variable("FERRULE_DEVICE", device.info().id())
                .output();
    }
}
