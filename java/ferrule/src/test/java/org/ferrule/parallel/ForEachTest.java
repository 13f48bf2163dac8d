package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float3;
import org.ferrule.Graph;
import org.ferrule.Packed;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.Test;

/** What a loop captures, and how that gets to the device and back. */
class ForEachTest {
    private static final int[] TABLE = {1, 2};

    record Body(Float3 position, float mass, boolean isFixed) {
        Body {
            if (mass <= 0) {
                throw new IllegalArgumentException("no mass");
            }
        }
    }

    @Packed
    record Tight(byte tag, long value, short rest) {}

    interface Scaler {
        int scale(int x);
    }

    record Times(int factor) implements Scaler {
        @Override
        public int scale(int x) {
            return x * factor;
        }
    }

    record Plus(int term) implements Scaler {
        @Override
        public int scale(int x) {
            return x + term;
        }
    }

    private int offset;

    @OnEveryDevice
    void javaArraysAreRightOnReturn(Device device) {
        float[] a = {1, 2, 3};
        float[] b = {10, 20, 30};
        Parallel.on(device).forEach(a.length, i -> b[i] += a[i]);
        assertArrayEquals(new float[] {11, 22, 33}, b);
        assertEquals(0, device.usage().arrays());
    }

    @OnEveryDevice
    void everyPrimitiveIsCapturedAndStored(Device device) {
        boolean[] z = {true, false};
        byte[] b = {-1, 127};
        char[] c = {'a', 65535};
        short[] s = {-1, 32767};
        long[] j = {1L << 40, -1};
        boolean flip = z[0];
        byte one = (byte) -b[0];
        char space = (char) (c[0] - 65);
        short two = (short) (s[0] + 3);
        long big = j[0];
        Parallel.on(device).forEach(2, i -> {
            z[i] ^= flip;
            b[i] += one;
            c[i] -= space;
            s[i] *= two;
            j[i] += big;
        });
        assertEquals(
                "[[false, true], [0, -128], [A, \uffdf], [-2, -2], [2199023255552, 1099511627775]]",
                Arrays.deepToString(new Object[] {z, b, c, s, j}));
    }

    @OnEveryDevice
    void loopsOfTwoAndThreeDimensionsReachEachPointOnce(Device device) {
        int[][] plane = new int[9][35];
        int[][][] volume = new int[5][3][18];
        Parallel.on(device).forEach(35, 9, (x, y) -> plane[y][x] += 100 * y + x + plane.length * plane[y].length);
        Parallel.on(device).forEach(18, 3, 5, (x, y, z) -> volume[z][y][x] += 1 + x + 18 * (y + 3 * z));
        assertArrayEquals(IntStream.range(1115, 1150).toArray(), plane[8]);
        int[] flat = Arrays.stream(volume)
                .flatMap(Arrays::stream)
                .flatMapToInt(Arrays::stream)
                .toArray();
        assertArrayEquals(IntStream.rangeClosed(1, 270).toArray(), flat);
    }

    @OnEveryDevice
    void anArrayThatIsOnlyPartlyOverwrittenKeepsTheRest(Device device) {
        int[] x = {1, 2, 3, 4};
        Parallel gpu = Parallel.on(device);
        for (int n : new int[] {0, 2}) {
            gpu.forEach(n, i -> x[i] = 9);
        }
        gpu.forEach(4, i -> {
            if (i == 2) {
                return;
            }
            x[i] = -i;
        });
        assertArrayEquals(new int[] {0, -1, 3, -3}, x);
    }

    @OnEveryDevice
    void oneArrayUnderTwoNamesIsOneArray(Device device) {
        int[] same = {1, 2};
        int[] other = {0, 0};
        copyPlusOne(device, same, other);
        copyPlusOne(device, same, same);
        assertArrayEquals(new int[] {2, 3}, other);
        assertArrayEquals(new int[] {2, 3}, same);
    }

    @OnEveryDevice
    void recordsComeBackAndNullsStayNull(Device device) {
        Body[] bodies = {new Body(new Float3(1, 2, 3), 4, false), null, new Body(new Float3(0, 0, 0), 1, true)};
        Body[] read = bodies.clone();
        Body[] moved = new Body[3];
        Parallel.on(device).forEach(3, i -> {
            Body it = bodies[i];
            if (it != null && !it.isFixed) {
                moved[i] = new Body(new Float3(it.position.x() + it.mass, 0, it.position.z()), it.mass, true);
            }
        });
        assertArrayEquals(new Body[] {new Body(new Float3(5, 0, 3), 4, true), null, null}, moved);
        assertSame(read[0], bodies[0]);
        Parallel.on(device).forEach(3, i -> moved[i] = new Body(new Float3(i, i, i), 1, false));
        Parallel.on(device).forEach(3, i -> moved[i] = i == 1 ? null : moved[i]);
        assertArrayEquals(
                new Body[] {new Body(new Float3(0, 0, 0), 1, false), null, new Body(new Float3(2, 2, 2), 1, false)},
                moved);
    }

    @OnEveryDevice
    void storingNullUnderASecondNameIsRefused(Device device) {
        Float3[] first = {new Float3(1, 2, 3)};
        Float3[] second = first;
        Parallel.Body body = i -> first[i] = second[i].x() > 0 ? null : second[i];
        assertRefused(() -> Parallel.on(device).forEach(1, body), "two names", "null");
    }

    @OnEveryDevice
    void aPackedRecordHasTheLayoutOfItsArray(Device device) {
        DeviceArray<Tight[]> x =
                device.upload(new Tight[] {new Tight((byte) 1, -2, (short) 3), new Tight((byte) 4, 5, (short) 6)});
        Parallel.on(device).forEach(x.length(), i -> {
            Tight it = Work.elements(x)[i];
            Work.elements(x)[i] = new Tight((byte) it.rest, it.value << 33, it.tag);
        });
        assertArrayEquals(
                new Tight[] {new Tight((byte) 3, -2L << 33, (short) 1), new Tight((byte) 6, 5L << 33, (short) 4)},
                x.download());
    }

    @OnEveryDevice
    void fieldsAndTablesAreReadAtEachCall(Device device) {
        int[] x = new int[2];
        for (int round = 0; round < 2; round++) {
            offset = 100 * round;
            TABLE[1] = 5 + round;
            Parallel.on(device).forEach(2, i -> x[i] += offset + TABLE[i]);
        }
        assertArrayEquals(new int[] {102, 111}, x);
        assertEquals(1, device.usage().programs());
    }

    @OnEveryDevice
    void eachSetOfCapturedClassesIsTranslatedOnce(Device device) {
        int[] x = {1};
        for (Scaler scaler : new Scaler[] {new Times(3), new Plus(4), null, new Times(10), new Plus(1)}) {
            Parallel.on(device).forEach(1, i -> x[i] = scaler == null ? -x[i] : scaler.scale(x[i]));
        }
        assertEquals(-69, x[0]);
        assertEquals(3, device.usage().programs());
    }

    @OnEveryDevice
    @SuppressWarnings("serial")
    void aBodyMayBeAClassOfItsOwn(Device device) {
        int[] x = new int[3];
        Parallel.on(device).forEach(3, new Parallel.Body() {
            @Override
            public void run(int i) {
                x[i] = i * i;
            }
        });
        assertArrayEquals(new int[] {0, 1, 4}, x);
    }

    @OnEveryDevice
    void deviceArraysStayOnTheDeviceInTheOrderOfWork(Device device) {
        DeviceArray<int[]> x = device.upload(new int[] {1, 2, 3, 4, 5});
        DeviceArray<int[]> middle = x.slice(1, 4);
        Parallel.on(device).forEach(x.length(), i -> Work.elements(x)[i] *= 2);
        Parallel.on(device.newQueue()).forEach(middle.length(), i -> Work.elements(middle)[i] += (int) middle.length());
        assertArrayEquals(new int[] {2, 7, 9, 11, 10}, x.download());
    }

    @OnEveryDevice
    void aLoopIsCapturedWithItsValuesAndTables(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, 2);
        int[] onHeap = {1};
        CommandQueue queue = device.queue();
        offset = 10;
        try (Graph graph =
                queue.capture(() -> Parallel.on(queue).forEach(2, i -> Work.elements(x)[i] += offset + TABLE[0]))) {
            offset = 1000;
            assertArrayEquals(new int[2], x.download());
            graph.replay();
            graph.replay();
        }
        assertArrayEquals(new int[] {22, 22}, x.download());
        assertFails(
                IllegalStateException.class,
                () -> queue.capture(() -> Parallel.on(queue).forEach(1, i -> Work.elements(x)[i] = onHeap[i])),
                "Java array",
                "cannot be captured");
    }

    @OnEveryDevice
    void threadsShareATranslation(Device device) {
        Threads.run(4, thread -> {
            Parallel gpu = Parallel.on(thread % 2 == 0 ? device.queue() : device.newQueue());
            int[] x = new int[50];
            for (int round = 0; round < 30; round++) {
                gpu.forEach(x.length, i -> x[i] += thread + i);
            }
            assertEquals(30 * (thread + 49), x[49]);
        });
        assertEquals(1, device.usage().programs());
    }

    @OnEveryDevice
    void badRowsAreRefusedByName(Device device) {
        int[] row = {1, 2};
        assertRefused(() -> clear(device, new int[][] {row, null}), "row [1] is null");
        assertRefused(() -> clear(device, new int[][] {row, {1}}), "row [1] has 1 elements, unlike the first row's 2");
        assertRefused(() -> clear(device, new int[][] {row, row}), "row [1] is also another row");
        assertArrayEquals(new int[] {1, 2}, row);
    }

    @OnEveryDevice
    void badCountsAndArraysAreRefused(Device device) {
        Parallel gpu = Parallel.on(device);
        assertRefused(() -> gpu.forEach(-1, i -> {}), "-1 iterations");
        assertRefused(() -> gpu.forEach(2, 1L << 31, (x, y) -> {}), "2147483648", "slice");
        DeviceArray<int[]> closed = device.allocate(int[].class, 1);
        closed.close();
        assertClosed(() -> increment(device, closed), "DeviceArray int[1]");
        try (Device other = Device.open(device.info())) {
            assertRefused(() -> increment(device, other.allocate(int[].class, 1)), "another Device");
        }
    }

    @Test
    void workThrowsOnTheJvm() {
        assertFails(
                UnsupportedOperationException.class, () -> Work.globalId(0), "Work.globalId can only run on a device");
    }

    private static void copyPlusOne(Device device, int[] from, int[] to) {
        Parallel.on(device).forEach(from.length, i -> to[i] = from[i] + 1);
    }

    private static void clear(Device device, int[][] rows) {
        Parallel.on(device).forEach(rows.length, i -> rows[i][0] = 0);
    }

    private static void increment(Device device, DeviceArray<int[]> x) {
        Parallel.on(device).forEach(1, i -> Work.elements(x)[i]++);
    }
}
