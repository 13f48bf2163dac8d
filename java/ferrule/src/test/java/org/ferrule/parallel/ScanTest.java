package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Input.Pattern;
import org.ferrule.parallel.ReduceTest.Affine;
import org.ferrule.testing.OnEveryDevice;

class ScanTest {
    @OnEveryDevice
    void runningSumsAreThoseOfALoop(Device device) {
        checkRunningSums(device, Input.TYPES);
    }

    static void checkRunningSums(Device device, List<Class<?>> types) {
        Parallel gpu = Parallel.on(device);
        Random random = new Random(4);
        Input.forAll(device, Input.summable(device, types), List.of(Pattern.SMALL, Pattern.EDGES, Pattern.EQUAL), x -> {
            if (x.isFloatingPoint() && x.pattern == Pattern.EDGES) {
                return;
            }
            Input out = new Input(device, x.type, x.length, Pattern.RANDOM, random);
            gpu.scanExclusive(x.array, out.array);
            out.assertHolds(runningSums(x, true));
            gpu.scan(x.array, x.array);
            x.assertHolds(runningSums(x, false));
            out.array.close();
        });
    }

    @OnEveryDevice
    void infinitiesNanAndNegativeZeroGoThroughAScan(Device device) {
        float infinity = Float.POSITIVE_INFINITY;
        DeviceArray<float[]> x = device.upload(new float[] {-0f, -0f, 1, infinity, 2, -infinity, 3});
        Parallel.on(device).scan(x, x);
        assertArrayEquals(new float[] {-0f, -0f, 1, infinity, infinity, Float.NaN, Float.NaN}, x.download());
    }

    @OnEveryDevice
    void sumsOfFloatsAreCloseAndTheSameEachTime(Device device) {
        Parallel gpu = Parallel.on(device);
        int n = 3_000_000;
        DeviceArray<float[]> x = device.allocate(float[].class, n);
        DeviceArray<float[]> sums = device.allocate(float[].class, n);
        gpu.forEach(n, i -> Work.elements(x)[i] = 1f / (1 + i % 1000));
        gpu.scan(x, sums);
        float[] first = sums.download();
        double exact = 0;
        for (int i = 0; i < n; i++) {
            exact += 1f / (1 + i % 1000);
            assertEquals(exact, first[i], exact * 1e-5);
        }
        for (int round = 0; round < 3; round++) {
            gpu.scan(x, sums);
            assertArrayEquals(first, sums.download());
        }
    }

    @OnEveryDevice
    void anOperatorNeedNotCommute(Device device) {
        for (int n : Input.LENGTHS) {
            Affine[] expected = IntStream.range(0, n).mapToObj(Affine::of).toArray(Affine[]::new);
            Arrays.parallelPrefix(expected, Affine::then);
            try (DeviceArray<Affine[]> out = device.allocate(Affine[].class, n)) {
                Parallel.on(device).scan(n, Affine.IDENTITY, Affine::of, Affine::then, out);
                assertArrayEquals(expected, out.download(), "for " + n);
            }
        }
    }

    /** Mesa miscompiles copies of a struct that begins with a byte. This one also has gaps. */
    record Small(byte sum, short product, boolean parity) {
        static Small of(int i) {
            return new Small((byte) i, (short) (2 * i + 1), i % 3 == 0);
        }

        Small with(Small other) {
            return new Small((byte) (sum + other.sum), (short) (product * other.product), parity ^ other.parity);
        }
    }

    @OnEveryDevice
    void aRecordMayHaveOnlyNarrowFields(Device device) {
        Small[] expected = IntStream.range(0, 70_001).mapToObj(Small::of).toArray(Small[]::new);
        Arrays.parallelPrefix(expected, Small::with);
        DeviceArray<Small[]> out = device.allocate(Small[].class, expected.length);
        Parallel.on(device).scan(out.length(), new Small((byte) 0, (short) 1, false), Small::of, Small::with, out);
        assertArrayEquals(expected, out.download());
    }

    @OnEveryDevice
    void aLambdaMayReadItsOwnElementOfAnUnalignedOutput(Device device) {
        DeviceArray<int[]> all = device.upload(new int[] {9, 3, 1, 4, 1, 5, 2, 0});
        DeviceArray<int[]> x = all.slice(1, 7);
        int[] calls = new int[6];
        Parallel.on(device).scan(6, Integer.MIN_VALUE, i -> Work.elements(x)[i] + calls[i]++, Math::max, x);
        assertArrayEquals(new int[] {1, 1, 1, 1, 1, 1}, calls);
        assertArrayEquals(new int[] {9, 3, 3, 4, 4, 5, 5, 0}, all.download());
    }

    private static Object runningSums(Input x, boolean isExclusive) {
        Object sums = Array.newInstance(x.type, x.length);
        long integer = 0;
        double floatingPoint = isExclusive ? 0.0 : -0.0;
        for (int i = 0; i < x.length - (isExclusive ? 1 : 0); i++) {
            integer += x.isFloatingPoint() ? 0 : x.longAt(i);
            floatingPoint += x.doubleAt(i);
            Input.set(sums, isExclusive ? i + 1 : i, integer, floatingPoint);
        }
        return sums;
    }
}
