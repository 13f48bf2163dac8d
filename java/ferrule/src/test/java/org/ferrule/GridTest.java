package org.ferrule;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class GridTest {
    private static final String SHAPE = """
            KERNEL shape(GLOBAL int* out) {
                if (X + Y + Z > 0) return;
                out[0] = GROUPS(0, x); out[1] = GROUPS(1, y); out[2] = GROUPS(2, z);
                out[3] = GROUP_SIZE(0, x); out[4] = GROUP_SIZE(1, y); out[5] = GROUP_SIZE(2, z);
            }""";

    @OnEveryDevice
    void givenGroupsAreUsed(Device device) {
        Kernel shape = Kernels.compile(device, SHAPE).kernel("shape");
        DeviceArray<int[]> out = device.allocate(int[].class, 6);
        assertArrayEquals(
                new int[] {4, 1, 1, 32, 1, 1},
                run(shape, out, Grid.covering(100).inGroupsOf(32)));
        assertArrayEquals(
                new int[] {3, 6, 1, 4, 1, 1},
                run(shape, out, Grid.exactly(12, 6).inGroupsOf(4)));
        assertArrayEquals(
                new int[] {5, 6, 7, 2, 3, 4},
                run(shape, out, Grid.ofGroups(5, 6, 7).inGroupsOf(2, 3, 4)));
    }

    @OnEveryDevice
    void coveringRoundsUpAndExactlyNever(Device device) {
        Kernel shape = Kernels.compile(device, SHAPE).kernel("shape");
        DeviceArray<int[]> out = device.allocate(int[].class, 6);
        int[] sides = {1009, 30, 7};
        int[] exact = run(shape, out, Grid.exactly(sides[0], sides[1], sides[2]));
        int[] covering = run(shape, out, Grid.covering(sides[0], sides[1], sides[2]));
        for (int axis = 0; axis < 3; axis++) {
            assertEquals(sides[axis], exact[axis] * exact[axis + 3]);
            assertEquals((sides[axis] - 1) / covering[axis + 3] + 1, covering[axis]);
        }
        assertEquals(9, run(shape, out, Grid.ofGroups(9))[0]);
    }

    @OnEveryDevice
    void anEmptyGridRunsNothingButIsChecked(Device device) {
        Kernel shape = Kernels.compile(device, SHAPE).kernel("shape");
        assertArrayEquals(new int[6], run(shape, device.allocate(int[].class, 6), Grid.covering(5, 0)));
        assertRefused(() -> shape.launch(Grid.covering(0), 1), "the int 1");
    }

    @OnEveryDevice
    void impossibleGroupsAreRefusedWithBothNumbers(Device device) {
        Kernel shape = Kernels.compile(device, SHAPE).kernel("shape");
        DeviceArray<int[]> out = device.allocate(int[].class, 6);
        int most = shape.maxGroupSize();
        assertRefused(
                () -> shape.launch(Grid.covering(1).inGroupsOf(most + 1), out), "of " + (most + 1), "most " + most);
        assertRefused(() -> shape.launch(Grid.exactly(100).inGroupsOf(32), out), "groups of 32", "exactly 100");
        assertRefused(() -> shape.launch(Grid.covering(Long.MAX_VALUE), out), "groups along x");
    }

    @OnEveryDevice
    void aKernelsOwnLimitChoosesTheGroup(Device device) {
        String limit = device.info().backend() == Backend.CUDA
                ? "__launch_bounds__(32)"
                : "__attribute__((reqd_work_group_size(32, 1, 1)))";
        Kernel shape = Kernels.compile(device, SHAPE.replace("KERNEL", "KERNEL " + limit))
                .kernel("shape");
        DeviceArray<int[]> out = device.allocate(int[].class, 6);
        assertArrayEquals(new int[] {4, 1, 1, 32, 1, 1}, run(shape, out, Grid.covering(100)));
        assertRefused(() -> shape.launch(Grid.covering(100).inGroupsOf(64), out), "64", "32");
    }

    @Test
    void nonsenseIsRefusedAtOnce() {
        assertRefused(() -> Grid.covering(4, -1), "Grid.covering(4, -1)");
        assertRefused(() -> Grid.exactly(4).inGroupsOf(0), "(0)");
        assertRefused(() -> Grid.exactly(4).inGroupsOf(2, 2), "(2, 2)");
    }

    @Test
    void gridsAreValues() {
        assertEquals(Grid.exactly(4, 2).inGroupsOf(2), Grid.exactly(4, 2).inGroupsOf(2, 1));
        assertNotEquals(Grid.exactly(4), Grid.covering(4));
    }

    private static int[] run(Kernel shape, DeviceArray<int[]> out, Grid grid) {
        shape.launch(grid, out);
        return out.download();
    }
}
