package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ferrule.Backend;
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
                assertRefused(() -> own.fill(other.queue(), 1), both);
                assertRefused(() -> device.queue().waitFor(other.queue().mark()), both);
                assertRefused(() -> device.queue().borrow(foreign), both);
            }
        }
    }

    /** The first fake GPU can reach the second, but not the other way round. */
    @OnEveryFake
    void anArrayCrossesToEveryOtherDevice(DeviceInfo info) {
        int[] values = IntStream.range(0, 2_500_000).toArray();
        for (DeviceInfo otherInfo : Device.list()) {
            try (Device device = Device.open(info);
                    Device other = Device.open(otherInfo)) {
                DeviceArray<int[]> target = other.allocate(int[].class, values.length);
                device.upload(values).copyTo(target);
                assertArrayEquals(values, target.download(), otherInfo.id());
            }
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void aCopyBetweenGpusThatReachEachOtherIsOnlyEnqueued() {
        try (Device first = Fake.open("cuda:0");
                Device second = Fake.open("cuda:1")) {
            Kernel before = Run.compile(first).kernel("add");
            Kernel after = Run.compile(second).kernel("add");
            DeviceArray<int[]> source = first.upload(new int[] {1, 2, 3, 4});
            DeviceArray<int[]> target = second.allocate(int[].class, 4);
            Fake.stallKernels();
            before.launch(Run.FOUR, source, 10);
            source.copyTo(target);
            after.launch(Run.FOUR, target, 100);
            Fake.stall(false);
            assertArrayEquals(new int[] {111, 112, 113, 114}, target.download());
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void theSettingChoosesABackEndOrADeviceWithinOne() {
        Map<String, List<String>> expected = Map.of(
                "", List.of("cuda:0", "cuda:0", "opencl:0"),
                "opencl", List.of("opencl:0", "cuda:0", "opencl:0"),
                "cuda:1", List.of("cuda:1", "cuda:1", "opencl:0"),
                "opencl:1", List.of("opencl:1", "cuda:0", "opencl:1"));
        try {
            expected.forEach((setting, ids) -> {
                System.setProperty("ferrule.device", setting);
                try (Device best = Device.best();
                        Device cuda = Device.bestOf(Backend.CUDA);
                        Device openCl = Device.bestOf(Backend.OPENCL)) {
                    assertEquals(
                            ids,
                            Stream.of(best, cuda, openCl)
                                    .map(it -> it.info().id())
                                    .toList(),
                            setting);
                }
            });
        } finally {
            System.clearProperty("ferrule.device");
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
