package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** Each test copies from every device to every device, which includes a second {@code Device} on the same one. */
class CrossDeviceTest {
    record Body(Float3 place, float mass) {}

    @OnEveryDevice
    void slicesOfEachSizeArriveAndLeaveTheirNeighbours(Device device) {
        withEveryOther(other -> {
            for (int size : new int[] {0, 1, 70_001, (13 << 20) + 3}) {
                byte[] bytes = new byte[size + 2];
                new Random(size).nextBytes(bytes);
                try (DeviceArray<byte[]> source = device.upload(bytes);
                        DeviceArray<byte[]> target = other.allocate(byte[].class, size + 2)) {
                    CommandQueue queue = size % 2 == 0 ? device.queue() : other.queue();
                    source.slice(1, size + 1).copyTo(queue, target.slice(1, size + 1));
                    bytes[0] = 0;
                    bytes[size + 1] = 0;
                    assertArrayEquals(bytes, target.download(), other + ", " + size);
                }
            }
        });
    }

    @OnEveryDevice
    void aCopyStandsInTheOrderOfBothArrays(Device device) {
        Program own = Kernels.common(device);
        withEveryOther(other -> {
            Program theirs = Kernels.common(other);
            DeviceArray<int[]> source = device.allocate(int[].class, 1);
            DeviceArray<int[]> target = other.upload(new int[] {7});
            DeviceArray<int[]> before = other.allocate(int[].class, 1);
            Kernels.slowCopy(own, device.newQueue(), device.upload(new int[] {40}), source);
            Kernels.slowCopy(theirs, other.newQueue(), target, before);
            source.copyTo(target);
            source.fill(device.newQueue(), -1);
            theirs.kernel("add").launch(other.newQueue(), Grid.exactly(1), target, 2);
            assertEquals(42, target.download()[0]);
            assertEquals(7, before.download()[0]);
        });
    }

    @OnEveryDevice
    void eitherDeviceCanBeClosedAtOnce(Device device, Device other) {
        DeviceArray<int[]> source = other.allocate(int[].class, 1);
        DeviceArray<int[]> target = device.allocate(int[].class, 1);
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {1}), target);
        source.fill(42);
        source.copyTo(device.queue(), target);
        other.close();
        assertEquals(42, target.download()[0]);
        assertClosed(() -> target.copyTo(source), "DeviceArray");
    }

    @OnEveryDevice
    void noOtherThreadSeesHalfOfACopy(Device device) {
        withEveryOther(other -> {
            DeviceArray<int[]> own = device.allocate(int[].class, 3 << 20);
            DeviceArray<int[]> theirs = other.allocate(int[].class, own.length());
            CompletableFuture<Void> back = CompletableFuture.runAsync(() -> {
                for (int round = 1; round <= 8; round++) {
                    theirs.fill(-round);
                    theirs.copyTo(own);
                }
            });
            int[] seen = new int[(int) own.length()];
            for (int round = 1; round <= 8; round++) {
                own.fill(round);
                own.copyTo(theirs);
                theirs.download(seen);
                assertEquals(0, Arrays.stream(seen).filter(it -> it != seen[0]).count());
            }
            back.join();
        });
    }

    @OnEveryDevice
    void whatCannotCrossIsRefused(Device device) {
        DeviceArray<int[]> failed = device.allocate(int[].class, 2);
        Parallel.on(device).forEach(3, i -> Work.elements(failed)[i] = 1);
        DeviceArray<Body[]> bodies = device.upload(new Body[] {new Body(new Float3(1, 2, 3), 4)});
        withEveryOther(other -> {
            DeviceArray<int[]> target = other.allocate(int[].class, 2);
            assertFails(ArrayIndexOutOfBoundsException.class, () -> failed.copyTo(target), "Index 2");
            assertFails(
                    IllegalStateException.class,
                    () -> other.queue().capture(() -> target.copyTo(failed)),
                    "cannot be captured");
            try (Device third = Device.open(device.info())) {
                assertRefused(() -> target.copyTo(third.queue(), failed), "neither");
            }
            DeviceArray<Body[]> twins = other.allocate(Body[].class, 1);
            if (other.info().backend() == device.info().backend()) {
                bodies.copyTo(twins);
                assertArrayEquals(bodies.download(), twins.download());
            } else {
                assertRefused(() -> bodies.copyTo(twins), "lay this record out differently");
            }
        });
    }

    private static void withEveryOther(Consumer<Device> test) {
        for (DeviceInfo info : Device.list()) {
            try (Device other = Device.open(info)) {
                test.accept(other);
            }
        }
    }
}
