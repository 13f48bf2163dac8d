package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.Program;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.testing.OnEveryDevice;

/** Methods as kernels: their arguments, their groups and their atomics. */
class JavaKernelTest {
    record Body(float x, float speed) {
        Body after(float dt) {
            return new Body(x + speed * dt, speed);
        }
    }

    enum Sign {
        PLUS,
        MINUS
    }

    interface Bound {
        void move(Grid grid, DeviceArray<Body[]> bodies, float dt);
    }

    interface WronglyBound {
        void move(Grid grid, DeviceArray<float[]> bodies, float dt);
    }

    static final class Plain {
        private static final int[] STEPS = {100, 200};

        @JavaKernel
        static void move(Body[] bodies, float dt) {
            int i = Work.globalId(0);
            if (i < bodies.length) {
                bodies[i] = bodies[i].after(dt);
            }
        }

        @JavaKernel
        static void mix(long[] out, int[] in, Body body, Sign sign, byte small, long large, boolean unused) {
            int i = Work.globalId(0);
            out[i] = (sign == Sign.PLUS ? 1 : -1) * (in[i] + (long) body.speed + small + large + STEPS[i]);
        }

        @JavaKernel
        static void places(int[] out) {
            int at = Work.globalId(1) * Work.groupCount(0) * Work.groupSize(0) + Work.globalId(0);
            out[at] = Work.groupId(1) * 1000 + Work.groupId(0) * 100 + Work.localId(1) * 10 + Work.localId(0);
        }
    }

    static final class Groups {
        @JavaKernel
        static void reverse(int[] x, int rounds) {
            int own = Work.localId(0);
            for (int round = 0; round < rounds; round++) {
                int[] shared = Work.local(int[].class, 32);
                shared[own] += x[Work.globalId(0)] + 1;
                Work.barrier();
                x[Work.globalId(0)] = shared[Work.groupSize(0) - 1 - own];
            }
        }

        @JavaKernel
        static void treeSum(int[] x, int[] sums, int divisor) {
            int[] shared = Work.local(int[].class, 32);
            int own = Work.localId(0);
            shared[own] = x[Work.globalId(0)] / divisor;
            for (int step = Work.groupSize(0) / 2; step > 0; step /= 2) {
                Work.barrier();
                if (own < step) {
                    shared[own] += shared[own + step];
                }
            }
            if (own == 0) {
                sums[Work.groupId(0)] = shared[0];
            }
        }

        /** A failed work item would spin here if it went on with a wrong value, and so would those who read its element. */
        @JavaKernel
        static void chase(int[] steps, int[] out) {
            Body[] shared = Work.local(Body[].class, 32);
            int own = Work.localId(0);
            int step = steps[Work.globalId(0)];
            int count = 0;
            for (int at = 0; at < 100; at += step) {
                count++;
            }
            shared[own] = new Body(count, step);
            Work.barrier();
            for (int at = 0; at < 100; at += (int) shared[31 - own].speed) {
                count++;
            }
            out[Work.globalId(0)] = Work.groupSum(count);
        }
    }

    static final class Tiles {
        /** Each group sums its own row, a tile at a time. Elements from {@code end} on count as zero. */
        @JavaKernel
        static void sumRows(int[] x, int[] sums, int width, int end) {
            int[] tile = Work.local(int[].class, 16);
            int own = Work.localId(0);
            int sum = sums[Work.globalId(0)];
            for (int start = 0; start < width; start += 16) {
                int at = Work.groupId(0) * width + start + own;
                tile[own] = at < end ? x[at] : 0;
                Work.barrier();
                for (int k = 0; k < 16; k++) {
                    sum += tile[k];
                }
                Work.barrier();
            }
            sums[Work.globalId(0)] = sum;
        }
    }

    static final class Scans {
        @JavaKernel
        static void scan(int[] ints, long[] longs, float[] floats) {
            int i = Work.globalId(1) * Work.groupSize(0) + Work.globalId(0);
            ints[i] = Work.groupScan(i + 1);
            longs[i] = Work.groupSum((long) i << 32);
            floats[i] = Work.groupScan(0.5f) + Work.groupSum(1f);
        }
    }

    static final class Atomics {
        @JavaKernel
        static void count(int[] ints, float[] floats, int[] tickets) {
            int i = Work.globalId(0);
            int[] bins = Work.local(int[].class, 2);
            int[] own = {5};
            Work.atomicAdd(bins, i & 1, Work.atomicAdd(own, 0, 1) - 4);
            Work.barrier();
            if (Work.localId(0) == 0) {
                Work.atomicAdd(ints, 0, bins[1] * (own[0] - 5));
            }
            tickets[Work.atomicAdd(ints, 1, 1)] = 1;
            Work.atomicMin(ints, 2, -i);
            Work.atomicMax(ints, 3, i);
            Work.atomicAdd(ints, 5, Work.compareAndExchange(ints, 4, 0, 7) == 0 ? 1 : 0);
            Work.atomicAdd(floats, 0, 0.5f);
            Work.atomicMin(floats, 1, -i);
            Work.atomicMax(floats, 2, i);
        }
    }

    static final class Private {
        @JavaKernel
        static void fill(int[] x) {
            int[] own = new int[2048];
            int i = Work.globalId(0);
            own[x[i] + i % 2048] = i;
            Work.barrier();
            x[i] = own[i % 2048];
        }
    }

    @OnEveryDevice
    void aMethodIsLaunchedPreparedBoundAndCaptured(Device device) {
        Program program = Parallel.on(device).compile(Plain.class);
        DeviceArray<Body[]> bodies = device.upload(new Body[] {new Body(0, 1), new Body(5, -2)});
        Kernel move = program.kernel("move");
        move.launch(Grid.covering(2), bodies, 1f);
        program.bind(Bound.class).move(Grid.covering(2), bodies, 10f);
        PreparedLaunch step = move.prepare(Grid.covering(2), bodies, 0f);
        step.set(1, 100f).launch();
        try (Graph graph = device.queue().capture(() -> {
            step.launch();
            move.launch(Grid.covering(2), bodies, 10_000f);
        })) {
            step.set(1, 1000f);
            graph.replay();
        }
        assertArrayEquals(new Body[] {new Body(11_111, 1), new Body(-22_217, -2)}, bodies.download());
        assertEquals(List.of("mix", "move", "places"), program.kernelNames());
        assertEquals(
                List.of("Body[]", "float"),
                move.parameters().stream().map(Kernel.Parameter::type).toList());
    }

    @OnEveryDevice
    void argumentsAreCheckedAgainstTheMethod(Device device) {
        Program program = Parallel.on(device).compile(Plain.class);
        Kernel mix = program.kernel("mix");
        DeviceArray<long[]> out = device.allocate(long[].class, 2);
        DeviceArray<int[]> in = device.upload(new int[] {1, 2});
        Grid two = Grid.exactly(2);
        Body body = new Body(0, 10);
        mix.launch(two, out, in, body, Sign.MINUS, -20, 1000, true);
        assertArrayEquals(new long[] {-1091, -1192}, out.download());
        assertEquals(
                List.of(false, true),
                mix.parameters().stream()
                        .limit(2)
                        .map(Kernel.Parameter::isConst)
                        .toList());
        assertRefused(
                () -> mix.launch(two, in, in, body, Sign.PLUS, 0, 0, true),
                "Plain.mix(",
                "argument 1 is DeviceArray int[2]",
                "of long[]");
        assertRefused(
                () -> mix.launch(two, out, new int[2], body, Sign.PLUS, 0, 0, true), "argument 2 is a Java int[]");
        assertRefused(() -> mix.launch(two, out, in, null, Sign.PLUS, 0, 0, true), "argument 3 is null");
        assertRefused(
                () -> mix.launch(two, out, in, body, Sign.PLUS, 300, 0, true), "argument 5 is the int 300", "a byte");
        assertRefused(() -> mix.launch(two, out), "takes 7 arguments, but is given 1");
        assertRefused(
                () -> mix.prepare(two, out, in, body, Sign.PLUS, 0, 0, true).set(0, 1), "argument 1 is no primitive");
        assertRefused(
                () -> mix.launch(Grid.covering(1L << 32), out, in, body, Sign.PLUS, 0, 0, true),
                "than an int can count");
        assertRefused(() -> program.kernel("mov"), "No kernel \"mov\"", "mix, move, places");
        assertRefused(() -> program.bind(WronglyBound.class), "argument 1", "DeviceArray of Body[]");
    }

    @OnEveryDevice
    void aWorkItemKnowsItsPlace(Device device) {
        DeviceArray<int[]> out = device.allocate(int[].class, 16);
        Parallel.on(device)
                .compile(Plain.class)
                .kernel("places")
                .launch(Grid.exactly(4, 4).inGroupsOf(2, 2), out);
        int[] expected = {0, 1, 100, 101, 10, 11, 110, 111, 1000, 1001, 1100, 1101, 1010, 1011, 1110, 1111};
        assertArrayEquals(expected, out.download());
    }

    @OnEveryDevice
    void localArraysStartAsZerosAndAreSharedAcrossBarriers(Device device) {
        Program program = Parallel.on(device).compile(Groups.class);
        DeviceArray<int[]> x = device.upload(IntStream.range(0, 128).toArray());
        DeviceArray<int[]> sums = device.allocate(int[].class, 4);
        program.kernel("treeSum").launch(Grid.exactly(128).inGroupsOf(32), x, sums, 1);
        program.kernel("reverse").launch(Grid.exactly(128).inGroupsOf(32), x, 3);
        assertArrayEquals(new int[] {496, 1520, 2544, 3568}, sums.download());
        assertArrayEquals(IntStream.range(0, 128).map(i -> (i ^ 31) + 3).toArray(), x.download());
    }

    @OnEveryDevice
    void aFailureInAKernelWithBarriersThrowsAndTheNextLaunchWorks(Device device) {
        Program program = Parallel.on(device).compile(Groups.class);
        Grid grid = Grid.exactly(128).inGroupsOf(32);
        DeviceArray<int[]> ones = device.allocate(int[].class, 128);
        DeviceArray<int[]> out = device.allocate(int[].class, 128);
        ones.fill(1);
        for (String name : List.of("treeSum", "chase")) {
            Object[] arguments = Arrays.copyOf(new Object[] {ones.slice(0, 127), out, 1}, name.equals("chase") ? 2 : 3);
            program.kernel(name).launch(grid, arguments);
            Exception thrown = assertThrows(ArrayIndexOutOfBoundsException.class, device.queue()::finish);
            assertEquals("Index 127 out of bounds for length 127", thrown.getMessage());
            StackTraceElement top = thrown.getStackTrace()[0];
            assertTrue(top.toString().matches(".*Groups\\." + name + "\\(JavaKernelTest.java:\\d+\\)"), top::toString);
        }
        program.kernel("treeSum").launch(grid, ones, out, 0);
        assertThrows(ArithmeticException.class, device.queue()::finish);
        out.fill(0);
        program.kernel("chase").launch(grid, ones, out);
        assertEquals(32 * 200, out.download()[127]);
    }

    @OnEveryDevice
    void aLoopWithBarriersIsRightInGroupsThatMayFailAndInThoseThatCannot(Device device) {
        Kernel sumRows = Parallel.on(device).compile(Tiles.class).kernel("sumRows");
        Grid grid = Grid.ofGroups(3).inGroupsOf(16);
        DeviceArray<int[]> x = device.upload(IntStream.range(0, 187).toArray());
        DeviceArray<int[]> sums = device.upload(new int[48]);
        sumRows.launch(grid, x, sums, 64, 187);
        assertArrayEquals(
                IntStream.range(0, 48)
                        .map(i -> IntStream.range(i / 16 * 64, Math.min(i / 16 * 64 + 64, 187))
                                .sum())
                        .toArray(),
                sums.download());

        // The first is one element too long in its last tile, the second fails before the loop, and the third has
        // groups that are larger than a tile.
        assertFailsAt(187, device, () -> sumRows.launch(grid, x, sums, 62, 188));
        assertFailsAt(31, device, () -> sumRows.launch(Grid.ofGroups(2).inGroupsOf(16), x, sums.slice(0, 31), 64, 187));
        assertFailsAt(16, device, () -> sumRows.launch(Grid.ofGroups(1).inGroupsOf(17), x, sums, 64, 187));
    }

    private static void assertFailsAt(int length, Device device, Runnable launch) {
        launch.run();
        Exception thrown = assertThrows(ArrayIndexOutOfBoundsException.class, device.queue()::finish);
        assertEquals("Index " + length + " out of bounds for length " + length, thrown.getMessage());
    }

    @OnEveryDevice
    void groupsOfAnySizeSumAndScan(Device device) {
        Kernel scan = Parallel.on(device).compile(Scans.class).kernel("scan");
        for (int[] sides : new int[][] {{1, 1}, {9, 3}, {Math.min(scan.maxGroupSize(), 602) / 2, 2}}) {
            int n = sides[0] * sides[1];
            DeviceArray<int[]> ints = device.allocate(int[].class, n);
            DeviceArray<long[]> longs = device.allocate(long[].class, n);
            DeviceArray<float[]> floats = device.allocate(float[].class, n);
            scan.launch(Grid.ofGroups(1, 1).inGroupsOf(sides[0], sides[1]), ints, longs, floats);
            assertArrayEquals(
                    IntStream.rangeClosed(1, n).map(k -> k * (k + 1) / 2).toArray(), ints.download());
            assertEquals(((long) n * (n - 1) / 2) << 32, longs.download()[n / 2]);
            assertEquals(1.5f * n, floats.download()[n - 1]);
        }
    }

    @OnEveryDevice
    void atomicsLoseNoUpdate(Device device) {
        DeviceArray<int[]> ints = device.allocate(int[].class, 6);
        DeviceArray<float[]> floats = device.allocate(float[].class, 3);
        DeviceArray<int[]> tickets = device.allocate(int[].class, 1024);
        Parallel.on(device)
                .compile(Atomics.class)
                .kernel("count")
                .launch(Grid.exactly(1024).inGroupsOf(32), ints, floats, tickets);
        assertArrayEquals(new int[] {512, 1024, -1023, 1023, 7, 1}, ints.download());
        assertArrayEquals(new float[] {512, -1023, 1023}, floats.download());
        assertEquals(1024, IntStream.of(tickets.download()).sum());
    }

    @OnEveryDevice
    void wideAtomicsLoseNoUpdate(Device device) {
        boolean hasBoth = device.info().supportsDouble()
                && ObjectAccess.get().kernels().factsOf(device).hasLongAtomics();
        assumeTrue(hasBoth, "the device has no atomics of 64 bits");
        long[] longs = new long[4];
        double[] doubles = new double[3];
        Parallel.on(device).forEach(1000, i -> {
            Work.atomicAdd(longs, 0, 1L << 40);
            Work.atomicMin(longs, 1, (long) -i << 32);
            Work.atomicMax(longs, 2, (long) i << 32);
            Work.compareAndExchange(longs, 3, 0, -1);
            Work.atomicAdd(doubles, 0, 0.25);
            Work.atomicMin(doubles, 1, -i);
            Work.atomicMax(doubles, 2, i);
        });
        assertArrayEquals(new long[] {1000L << 40, -999L << 32, 999L << 32, -1}, longs);
        assertArrayEquals(new double[] {250, -999, 999}, doubles);
    }

    /** On a CPU device, the arrays of all work items of a group may lie on one thread's stack. */
    @OnEveryDevice
    void theLargestPrivateArraysFitTheLargestGroup(Device device) {
        Kernel fill = Parallel.on(device).compile(Private.class).kernel("fill");
        int n = fill.maxGroupSize();
        DeviceArray<int[]> x = device.allocate(int[].class, n);
        fill.launch(Grid.ofGroups(1).inGroupsOf(n), x);
        assertArrayEquals(IntStream.range(0, n).toArray(), x.download());
        assertRefused(() -> fill.launch(Grid.ofGroups(1).inGroupsOf(n + 1), x), "at most " + n);
    }
}
