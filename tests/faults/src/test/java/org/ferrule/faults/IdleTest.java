package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

class IdleTest {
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
    void anIdleDeviceGivesItsRingAndPoolBackAndThenWorksAgain() throws Exception {
        assertEquals(
                "right",
                Jvm.running(Main.class).option("-Dferrule.idle.millis=300").output());
    }
}
