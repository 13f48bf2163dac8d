package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.error.DriverException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fake.class)
class FullDeviceTest {
    private static final int MIB = 1 << 20;

    @Test
    void anotherDevicesPoolIsEmptiedBeforeAnAllocationFails() {
        Fake.limitCudaMemory(16 * MIB);
        try (Device first = Fake.open("cuda:0");
                Device second = Fake.open("cuda:0")) {
            first.allocateUninitialized(byte[].class, 12 * MIB).close();
            assertEquals(4 * MIB, second.freeMemory().orElseThrow());
            DeviceArray<byte[]> held = second.allocateUninitialized(byte[].class, 10 * MIB);
            assertEquals(0, first.usage().pooledBytes());
            assertFails(
                    DriverException.class,
                    () -> first.allocate(byte[].class, 7 * MIB),
                    "CUDA_ERROR_OUT_OF_MEMORY",
                    "Asked for 7.0 MiB",
                    "cuda:0 has 6.0 MiB free");
            held.close();
        }
    }

    @Test
    void trimFreesWhatPendingWorkUsesOnlyWhenThatIsDone() {
        Fake.limitCudaMemory(16 * MIB);
        try (Device device = Fake.open("cuda:0")) {
            DeviceArray<int[]> array = device.allocate(int[].class, MIB);
            Fake.stallKernels();
            Run.compile(device).kernel("add").launch(Run.FOUR, array, 1);
            array.close();
            device.trim();
            assertEquals(12 * MIB, device.freeMemory().orElseThrow());
            Fake.stall(false);
            assertBecomes(() -> device.freeMemory().orElseThrow() == 16 * MIB, "it is freed");
        }
    }

    @Test
    void aBlockThatIsTooLargeForThePoolIsFreedWithoutAFurtherCall() {
        try (Device device = Fake.open("cuda:0")) {
            long free = device.freeMemory().orElseThrow();
            device.allocateUninitialized(byte[].class, device.info().memory() / 8 + 1)
                    .close();
            assertBecomes(() -> device.freeMemory().orElseThrow() == free, "it is freed");
        }
    }
}
