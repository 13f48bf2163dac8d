package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;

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
}
