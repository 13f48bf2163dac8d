package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.parallel.Input.Pattern;
import org.ferrule.testing.OnEveryDevice;

class ReduceTest {
    /** The function {@code x -> scale * x + shift}. Applying one after another is associative, but does not commute. */
    record Affine(long scale, long shift) {
        static final Affine IDENTITY = new Affine(1, 0);

        static Affine of(int i) {
            return new Affine(2L * i + 3, i * 0x9E3779B97F4A7C15L);
        }

        Affine then(Affine next) {
            return new Affine(scale * next.scale, shift * next.scale + next.shift);
        }
    }

    record Four(long a, long b, long c, long d) {
        Four plus(Four other) {
            return new Four(a + other.a, b + other.b, c + other.c, d + other.d);
        }
    }

    record Large(Four first, Four second, Four third, boolean isOdd) {}

    @OnEveryDevice
    void sumsAreThoseOfAStream(Device device) {
        checkSums(device, Input.TYPES);
    }

    static void checkSums(Device device, List<Class<?>> types) {
        Parallel gpu = Parallel.on(device);
        List<Pattern> patterns = List.of(Pattern.SMALL, Pattern.EDGES, Pattern.EQUAL, Pattern.RANDOM);
        Input.forAll(device, Input.summable(device, types), patterns, x -> {
            IntStream indices = IntStream.range(0, x.length);
            if (!x.isFloatingPoint()) {
                assertEquals(indices.mapToLong(x::longAt).sum(), gpu.sum(x.array), x::toString);
            } else if (x.pattern != Pattern.RANDOM && (x.pattern != Pattern.EDGES || x.length > 200)) {
                assertEquals(indices.mapToDouble(x::doubleAt).sum(), gpu.sum(x.array), x::toString);
            }
        });
    }

    @OnEveryDevice
    void aSumOfFloatsIsAtLeastAsAccurateAsAPairwiseOne(Device device) {
        Parallel gpu = Parallel.on(device);
        double[] doubles =
                new Random(2).doubles(300_000).map(it -> Math.exp(20 * it)).toArray();
        float[] floats = new float[doubles.length];
        Arrays.setAll(doubles, i -> i % 3 == 0 ? -doubles[i] : doubles[i]);
        IntStream.range(0, floats.length).forEach(i -> floats[i] = (float) doubles[i]);
        double exact = exactSum(IntStream.range(0, floats.length).mapToDouble(i -> floats[i]));
        assertEquals(exact, gpu.sum(device.upload(floats)).doubleValue(), Math.ulp((float) exact) / 100.0);
        assertEquals(Double.POSITIVE_INFINITY, gpu.sum(device.upload(new float[] {1, Float.POSITIVE_INFINITY, 2})));
        if (device.info().supportsDouble()) {
            assertEquals(exactSum(Arrays.stream(doubles)), gpu.sum(device.upload(doubles)));
            assertEquals(Double.NEGATIVE_INFINITY, gpu.sum(device.upload(new double[] {Double.NEGATIVE_INFINITY, 2})));
        }
    }

    @OnEveryDevice
    void extremesAreThoseOfMath(Device device) {
        checkExtremes(device, Input.TYPES);
    }

    static void checkExtremes(Device device, List<Class<?>> types) {
        Parallel gpu = Parallel.on(device);
        Input.forAll(device, types, List.of(Pattern.values()), x -> {
            if (x.length == 0) {
                assertFails(NoSuchElementException.class, () -> gpu.min(x.array), "is empty");
                assertFails(NoSuchElementException.class, () -> gpu.argMax(x.array), "is empty");
                return;
            }
            List<Number> all = IntStream.range(0, x.length)
                    .mapToObj(i -> x.isFloatingPoint() ? (Number) x.doubleAt(i) : (Number) x.longAt(i))
                    .toList();
            Number least = x.isFloatingPoint()
                    ? (Number)
                            all.stream().mapToDouble(Number::doubleValue).min().orElseThrow()
                    : (Number) all.stream().mapToLong(Number::longValue).min().orElseThrow();
            Number greatest = x.isFloatingPoint()
                    ? (Number)
                            all.stream().mapToDouble(Number::doubleValue).max().orElseThrow()
                    : (Number) all.stream().mapToLong(Number::longValue).max().orElseThrow();
            assertEquals(
                    List.of(least, greatest, (long) all.indexOf(least), (long) all.indexOf(greatest)),
                    List.of(gpu.min(x.array), gpu.max(x.array), gpu.argMin(x.array), gpu.argMax(x.array)),
                    x::toString);
        });
    }

    @OnEveryDevice
    void anOperatorNeedNotCommute(Device device) {
        Parallel gpu = Parallel.on(device);
        for (int n : Input.LENGTHS) {
            Affine expected = IntStream.range(0, n).mapToObj(Affine::of).reduce(Affine.IDENTITY, Affine::then);
            assertEquals(expected, gpu.reduce(n, Affine.IDENTITY, Affine::of, Affine::then), "for " + n);
            assertEquals(n == 0 ? -1 : 7, gpu.reduce(n, -1, i -> i + 7, (a, b) -> a < 0 ? b : a), "for " + n);
        }
    }

    @OnEveryDevice
    void everyBoxAndALargeRecordCanBeReduced(Device device) {
        Parallel gpu = Parallel.on(device);
        float[] a = {1, 2, 3};
        float[] b = {10, 20, 30};
        assertEquals(140f, gpu.reduce(a.length, 0f, i -> a[i] * b[i], Float::sum));
        assertEquals(4999L << 32, gpu.reduce(5000, Long.MIN_VALUE, i -> (long) i << 32, Math::max));
        assertEquals(true, gpu.reduce(5000, false, i -> i == 4097, Boolean::logicalOr));
        assertEquals((byte) -120, gpu.reduce(5000, (byte) 0, i -> (byte) 1, (x, y) -> (byte) (x + y)));
        assertEquals('\uffff', gpu.reduce(5000, '\0', i -> (char) -i, (x, y) -> x > y ? x : y));
        Four zeros = new Four(0, 0, 0, 0);
        Large sums = gpu.reduce(
                4999,
                new Large(zeros, zeros, zeros, false),
                i -> new Large(new Four(1, 2, 3, 4), zeros, new Four(i, 0, 0, -1), true),
                (x, y) -> new Large(
                        x.first.plus(y.first), x.second.plus(y.second), x.third.plus(y.third), x.isOdd ^ y.isOdd));
        assertEquals(
                new Large(new Four(4999, 9998, 14997, 19996), zeros, new Four(4999 * 4998 / 2, 0, 0, -4999), true),
                sums);
    }

    @OnEveryDevice
    void aLambdaWithEffectsRunsOnceForEachIndex(Device device) {
        int[] calls = new int[5000];
        int total = Parallel.on(device).reduce(calls.length - 1, 0, i -> ++calls[i], Integer::sum);
        assertEquals(List.of(4999, 4999), List.of(total, Arrays.stream(calls).sum()));
    }

    /** At the edge, the checks that are made for a whole tile do not pass, and each index is checked by itself. */
    @OnEveryDevice
    void aLambdaMayReadANeighbourUnderACondition(Device device) {
        int[] x = new Random(3).ints(20_000, 0, 3).toArray();
        Parallel.Condition changes = i -> i > 0 && x[i] != x[i - 1];
        assertEquals(
                IntStream.range(0, x.length).filter(changes).count(),
                Parallel.on(device).count(x.length, changes));
    }

    private static double exactSum(DoubleStream numbers) {
        return numbers.mapToObj(BigDecimal::new)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .doubleValue();
    }
}
