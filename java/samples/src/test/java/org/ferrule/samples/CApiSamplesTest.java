package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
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
        ReadmeTest.assertQuotes("/c-api.md", "/CudaVectorAdd.java", "/OpenClVectorAdd.java");
    }
}
