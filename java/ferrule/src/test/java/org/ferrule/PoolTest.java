package org.ferrule;

import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ferrule.error.DriverException;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

class PoolTest {
    private static final int MIB = 1 << 20;
    private static final String LIMIT = "ferrule.memory.limit";

    @OnEveryDevice
    void aClosedArrayIsPooledUntilItIsReusedOrTrimmed(Device device) {
        DeviceArray<byte[]> first = device.allocate(byte[].class, MIB);
        first.fill((byte) 5);
        device.queue().finish();
        first.close();
        assertEquals(MIB, device.usage().pooledBytes());
        try (DeviceArray<byte[]> second = device.allocate(byte[].class, MIB)) {
            assertEquals(0, device.usage().pooledBytes());
            assertArrayEquals(new byte[MIB], second.download());
        }
        device.trim();
        assertEquals(0, device.usage().pooledBytes());
    }

    @OnEveryDevice
    void onlyCudaTellsItsFreeMemory(Device device) {
        assertEquals(
                device.info().backend() == Backend.CUDA, device.freeMemory().isPresent());
        device.freeMemory()
                .ifPresent(free -> assertTrue(free > 0 && free <= device.info().memory()));
    }

    @OnEveryDevice
    void pastTheLimitAnAllocationEmptiesThePoolAndThenThrows(Device other) {
        try (Device device = openWithLimit(other.info(), " 10 ")) {
            DeviceArray<byte[]> held = device.allocate(byte[].class, 4 * MIB);
            device.allocate(byte[].class, 5 * MIB).close();
            DeviceArray<byte[]> fits = device.allocate(byte[].class, 6 * MIB);
            assertEquals(0, device.usage().pooledBytes());
            fits.close();
            String limit = "ferrule.memory.limit allows 10.0 MiB";
            assertFails(
                    DriverException.class,
                    () -> device.allocate(byte[].class, 7 * MIB),
                    "Asked for 7.0 MiB",
                    limit,
                    "holds 4.0 MiB");
            assertFails(
                    DriverException.class, () -> device.allocate(byte[].class, 11 * MIB), "Asked for 11.0 MiB", limit);
            assertFails(
                    DriverException.class,
                    () -> device.allocateImage(ImageFormat.floats(4), 1024, 512),
                    "Asked for 8.0 MiB",
                    limit);
            assertEquals(0, held.download()[0]);
        }
    }

    @OnEveryDevice
    void anAllocationAtTheLimitWaitsForTheWorkOnClosedArrays(Device other) {
        try (Device device = openWithLimit(other.info(), "8")) {
            try (DeviceArray<int[]> busy = device.allocate(int[].class, MIB + 1)) {
                Kernels.slowCopy(Kernels.common(device), device.queue(), busy, busy);
            }
            assertEquals(0, device.allocate(int[].class, MIB + 2).download()[0]);
        }
    }

    @OnEveryDevice
    void aLimitThatIsNoNumberIsRefused(Device other) {
        for (String limit : new String[] {"4G", "-1", "1.5"}) {
            assertRefused(() -> openWithLimit(other.info(), limit), LIMIT, limit, "whole number of MiB");
        }
    }

    private static Device openWithLimit(DeviceInfo info, String mebibytes) {
        System.setProperty(LIMIT, mebibytes);
        try {
            return Device.open(info);
        } finally {
            System.clearProperty(LIMIT);
        }
    }
}
