package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class CApiSamplesTest {
    @OnEveryDevice
    void theVectorsAreAdded(Device device) throws Exception {
        Class<?> sample = device.info().backend() == Backend.CUDA ? CudaVectorAdd.class : OpenClVectorAdd.class;
        assertEquals("[11.0, 22.0, 33.0]", Jvm.running(sample).output());
    }

    @OnEveryDevice
    void theQueryShowsEachDevice(Device device) throws Exception {
        assertContains(Jvm.running(DeviceQuery.class).output(), device.info().name(), " MiB");
    }

    @Test
    void theManualsCodeIsThatOfTheSamples() throws IOException {
        String samples = ReadmeTest.resource("/CudaVectorAdd.java") + ReadmeTest.resource("/OpenClVectorAdd.java");
        List<String> lines = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(ReadmeTest.resource("/c-api.md"))
                .results()
                .flatMap(block -> block.group(1).lines())
                .toList();
        assertTrue(lines.size() > 5);
        assertContains(samples, lines.toArray(String[]::new));
    }
}
