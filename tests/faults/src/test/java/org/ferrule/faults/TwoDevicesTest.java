package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Kernel;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

class TwoDevicesTest {
    @OnEveryFake
    void whatBelongsToAnotherDeviceIsRefusedNamingBoth(DeviceInfo info) {
        for (DeviceInfo otherInfo : Device.list()) {
            try (Device device = Device.open(info);
                    Device other = Device.open(otherInfo)) {
                Kernel add = Run.compile(device).kernel("add");
                DeviceArray<int[]> own = device.allocate(int[].class, 4);
                DeviceArray<int[]> foreign = other.allocate(int[].class, 4);
                String[] both = {info.id(), otherInfo.id()};
                assertRefused(() -> add.launch(Run.FOUR, foreign, 1), both);
                assertRefused(() -> add.launch(other.queue(), Run.FOUR, own, 1), both);
                assertRefused(() -> own.copyTo(foreign), both);
                assertRefused(() -> own.fill(other.queue(), 1), both);
                assertRefused(() -> device.queue().waitFor(other.queue().mark()), both);
                assertRefused(() -> device.queue().borrow(foreign), both);
            }
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void theCallersContextIsLeftAsItWasFound() {
        try (Device first = Fake.open("cuda:0");
                Device second = Fake.open("cuda:1")) {
            Run.on(first);
            assertNull(CU.cuCtxGetCurrent());
            CU.cuCtxPushCurrent(CUcontext.of(second));
            Run.on(first);
            assertEquals(CUcontext.of(second), CU.cuCtxPopCurrent());
            assertNull(CU.cuCtxGetCurrent());
        }
    }
}
