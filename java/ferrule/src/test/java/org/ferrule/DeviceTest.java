package org.ferrule;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class DeviceTest {
    @OnEveryDevice
    void describesItself(Device device) {
        DeviceInfo info = device.info();
        assertTrue(Device.list().contains(info));
        assertTrue(info.id().matches(info.backend() == Backend.CUDA ? "cuda:\\d+" : "opencl:\\d+"), info.id());
        assertFalse(info.name().isBlank());
        assertTrue(info.memory() >= info.maxAllocation() && info.maxAllocation() > info.localMemory());
        assertEquals(1, Integer.bitCount(info.sliceAlignment()));
    }

    @OnEveryDevice
    void thePropertyChoosesTheBest(Device device) {
        System.setProperty("ferrule.device", device.info().id());
        try (Device best = Device.best()) {
            assertEquals(device.info(), best.info());
            System.setProperty("ferrule.device", "cuda:99");
            assertFails(
                    UnavailableException.class,
                    Device::best,
                    "cuda:99",
                    device.info().id());
        } finally {
            System.clearProperty("ferrule.device");
        }
    }

    @Test
    void theBestIsCudaThenAGpuThenAnything() {
        assumeTrue(System.getenv("FERRULE_DEVICE") == null, "FERRULE_DEVICE chooses the device");
        List<DeviceInfo> all = Device.list();
        try (Device best = Device.best()) {
            assertEquals(
                    all.stream().anyMatch(info -> info.backend() == Backend.CUDA),
                    best.info().backend() == Backend.CUDA);
            assertEquals(
                    all.stream().anyMatch(info -> info.kind() == DeviceInfo.Kind.GPU),
                    best.info().kind() == DeviceInfo.Kind.GPU);
        }
    }

    @OnEveryDevice
    void eachOpenIsIndependent(Device device, Device other) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> own = device.upload(new int[] {1});
        DeviceArray<int[]> foreign = other.upload(new int[] {2});
        assertRefused(() -> add.launch(Grid.exactly(1), foreign, 1), "argument 1 belongs to another Device");
        assertRefused(() -> add.launch(other.queue(), Grid.exactly(1), own, 1), "The queue belongs");
        assertRefused(() -> own.copyTo(other.queue(), own), "The source belongs");
        assertRefused(() -> device.queue().waitFor(other.queue().mark()), "The event belongs");
        other.close();
        add.launch(Grid.exactly(1), own, 1);
        assertArrayEquals(new int[] {2}, own.download());
    }

    @Test
    void anArrayOfAnotherDeviceIsRefusedNamingBoth() {
        List<DeviceInfo> all = Device.list();
        // With one device in the machine, it is opened twice.
        try (Device first = Device.open(all.get(0));
                Device second = Device.open(all.get(all.size() - 1))) {
            Kernel add = Kernels.common(first).kernel("add");
            DeviceArray<int[]> foreign = second.upload(new int[1]);
            assertRefused(
                    () -> add.launch(Grid.exactly(1), foreign, 1),
                    first.info().id(),
                    second.info().id());
        }
    }

    @OnEveryDevice
    void tooLargeAnArrayIsRefusedWithRequestLimitAndUse(Device device) {
        long most = device.info().maxAllocation();
        DeviceArray<byte[]> held = device.allocate(byte[].class, 3 << 20);
        DriverException refusal = assertFails(
                DriverException.class,
                () -> device.allocate(byte[].class, most + 1),
                "" + (most + 1),
                "" + most,
                "holds 3.0 MiB");
        assertEquals(device.info().backend() == Backend.CUDA ? 2 : -4, refusal.code());
        assertContains(refusal.getMessage(), refusal.codeName());
        assertRefused(() -> device.allocate(float[].class, Long.MAX_VALUE), "" + Long.MAX_VALUE);
        assertRefused(() -> device.allocate(float[].class, -1), "-1");
        assertRefused(() -> device.allocate(String[].class, 1), "java.lang.String[]");
        held.close();
    }

    @OnEveryDevice
    void aFullDeviceThrowsAndRecovers(Device device) {
        long size = Math.min(device.info().maxAllocation(), device.info().memory() / 4);
        List<DeviceArray<byte[]>> held = new ArrayList<>();
        assertFails(
                DriverException.class,
                () -> {
                    while (held.size() <= device.info().memory() / size) {
                        held.add(device.allocateUninitialized(byte[].class, size));
                    }
                },
                "Asked for",
                "Ferrule holds");
        held.forEach(DeviceArray::close);
        assertEquals(size, device.allocateUninitialized(byte[].class, size).length());
    }

    @OnEveryDevice
    void arraysThatWereDroppedAreReclaimedBeforeAllocationFails(Device device) {
        long size = device.info().memory() / 16;
        for (int i = 0; i < 40; i++) {
            assertEquals(size, device.allocateUninitialized(byte[].class, size).length());
        }
    }
}
