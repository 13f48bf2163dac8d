package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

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

    @OnEveryDevice
    void theProfiledSampleFindsTheMedianOfAFile(Device device, @TempDir Path folder) throws Exception {
        ByteBuffer floats = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
        Path file = Files.write(
                folder.resolve("weights"),
                floats.putFloat(9).putFloat(2).putFloat(-7).array());
        Path trace = folder.resolve("trace.json");
        assertContains(output(MedianWeight.class, device, file.toString(), trace.toString()), "  sort", "Median 7.0");
        assertContains(Files.readString(trace), "one step");
    }

    private static String output(Class<?> sample, Device device, String... arguments) throws Exception {
        return Jvm.running(sample)
                .variable("FERRULE_DEVICE", device.info().id())
                .output(arguments);
    }
}
