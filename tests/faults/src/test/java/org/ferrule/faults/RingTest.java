package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

class RingTest {
    static final class Main {
        public static void main(String[] args) {
            for (String id : List.of("cuda:0", "opencl:0")) {
                try (Device device = Fake.open(id)) {
                    for (int round = 0; round < 2; round++) {
                        try (DeviceArray<int[]> array = device.upload(new int[] {round})) {
                            assertContains(Fake.report(), "pinned range");
                            assertEquals(round, array.download()[0]);
                        }
                        assertBecomes(() -> !Fake.report().matches(".*(pinned|buffer).*"), "all is given back");
                    }
                }
            }
            Fake.assertClean();
            System.out.println("right");
        }
    }

    @Test
    @ExtendWith(Fake.class)
    void howeverManyThreadsCopyTheRingHasSixteenBlocksAtMost() {
        try (Device device = Fake.open("cuda:0")) {
            DeviceArray<byte[]> array = device.upload(new byte[40 << 20]);
            Fake.stall(true);
            CompletableFuture<Void> copies =
                    CompletableFuture.runAsync(() -> Threads.run(6, thread -> array.download()));
            assertBecomes(() -> pinnedRanges() >= 16, "the ring is used up");
            Fake.stall(false);
            copies.join();
            assertEquals(16, pinnedRanges());
        }
    }

    private static int pinnedRanges() {
        return Fake.report().split("pinned range", -1).length - 1;
    }

    @Test
    void anIdleDeviceGivesItsRingAndPoolBackAndThenWorksAgain() throws Exception {
        assertEquals(
                "right",
                Jvm.running(Main.class).option("-Dferrule.idle.millis=300").output());
    }
}
