package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.DoubleStream;
import org.ferrule.Device;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.Language;
import org.ferrule.testing.OnEveryDevice;

/** Each operation on all pairs of edge values, against the JVM. */
@SuppressWarnings({"NarrowCalculation", "IdentityBinaryExpression"}) // Overflow and a - a are among what is tested.
class ArithmeticTest {
    private static final double[] EDGES = {
        0,
        -0.0,
        1,
        -1,
        0.5,
        -0.5,
        1.5,
        2.5,
        -2.5,
        3,
        0.1,
        0.49999997f,
        0.49999999999999994,
        7e-30,
        1e30,
        8388607.5,
        16777216,
        2147483647,
        2147483648d,
        -2147483649d,
        4503599627370497d,
        0x1p63,
        -1e19,
        Float.MAX_VALUE,
        Float.MIN_NORMAL,
        Float.MIN_VALUE,
        1e-40,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };
    private static final long[] INTEGERS = {
        0,
        1,
        -1,
        2,
        -7,
        31,
        32,
        33,
        63,
        64,
        65535,
        16777217,
        9007199254740993L,
        0x4000_0040_0000_0001L,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        Long.MAX_VALUE,
        Long.MIN_VALUE
    };

    @OnEveryDevice
    void eachPartOfTheLanguageRuns(Device device) {
        assertEquals(List.of(), Language.differences(device, Language.cases()));
    }

    @OnEveryDevice
    void integersWrapAndShiftAsInJava(Device device) {
        int n = INTEGERS.length;
        long[][] results = new long[n * n][integers(0, 0, new long[64])];
        Parallel.on(device).forEach(n * n, i -> integers(INTEGERS[i / n], INTEGERS[i % n], results[i]));
        assertRowsAgree(
                results,
                (row, i) -> integers(INTEGERS[i / n], INTEGERS[i % n], row),
                i -> INTEGERS[i / n] + " and " + INTEGERS[i % n]);
    }

    @OnEveryDevice
    void floatsAgreeBitForBit(Device device) {
        double[] values = values();
        int n = values.length;
        float[] floats = new float[n];
        for (int i = 0; i < n; i++) {
            floats[i] = (float) values[i];
        }
        long[][] results = new long[n * n][floats(0, 0, new long[64])];
        Parallel.on(device).forEach(n * n, i -> floats(floats[i / n], floats[i % n], results[i]));
        boolean flushes = Drivers.flushesSubnormals(device);
        List<String> wrong = new ArrayList<>();
        for (int i = 0; i < results.length; i++) {
            float a = floats[i / n];
            float b = floats[i % n];
            long[] expected = new long[results[i].length];
            floats(a, b, expected);
            if (!flushes
                    || DoubleStream.of(a, b, a * b, a / b, a % b, Math.ulp(a))
                            .noneMatch(it -> it != 0 && Math.abs(it) <= Float.MIN_NORMAL)) {
                compare(expected, results[i], a + " and " + b, wrong);
            }
        }
        assertEquals(List.of(), wrong);
    }

    @OnEveryDevice
    void doublesAgreeBitForBit(Device device) {
        assumeTrue(device.info().supportsDouble(), "the device has no double");
        double[] values = values();
        int n = values.length;
        long[][] results = new long[n * n][doubles(0, 0, new long[64])];
        Parallel.on(device).forEach(n * n, i -> doubles(values[i / n], values[i % n], results[i]));
        assertRowsAgree(
                results,
                (row, i) -> doubles(values[i / n], values[i % n], row),
                i -> values[i / n] + " and " + values[i % n]);
    }

    @OnEveryDevice
    void theOtherFunctionsOfMathAreWithinAFewUnitsOfTheLastPlace(Device device) {
        assumeTrue(device.info().supportsDouble(), "the device has no double");
        double[] values = {
            0, -0.0, 0.3, -0.7, 1, -1, 2, 10.5, 700, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
        };
        int n = values.length;
        double[][] results = new double[n * n][18];
        Parallel.on(device).forEach(n * n, i -> functions(values[i / n], values[i % n], results[i]));
        for (int i = 0; i < results.length; i++) {
            double[] expected = new double[18];
            functions(values[i / n], values[i % n], expected);
            for (int k = 0; k < expected.length; k++) {
                double margin = Double.isFinite(expected[k]) ? 16 * Math.ulp(expected[k]) : 0;
                assertEquals(
                        expected[k],
                        results[i][k],
                        margin,
                        "function " + k + " of " + values[i / n] + " and " + values[i % n]);
            }
        }
    }

    @OnEveryDevice
    void relaxedRoundingComputesFloatFunctionsInFloat(Device device) {
        float[] x = {0.1f, 1, 2.5f, 20};
        float[] y = new float[x.length];
        Parallel.on(device, Relax.ROUNDING)
                .forEach(x.length, i -> y[i] = (float) Math.exp(x[i]) * x[i] + (float) Math.pow(x[i], 2));
        for (int i = 0; i < x.length; i++) {
            double exact = Math.exp(x[i]) * x[i] + x[i] * x[i];
            assertTrue(Math.abs(y[i] / exact - 1) < 1e-5, y[i] + " for " + exact);
        }
    }

    /** Has the JVM fill each row, and compares it with the device's. */
    private static void assertRowsAgree(long[][] results, ObjIntConsumer<long[]> onJvm, IntFunction<String> operands) {
        List<String> wrong = new ArrayList<>();
        for (int i = 0; i < results.length; i++) {
            long[] expected = new long[results[i].length];
            onJvm.accept(expected, i);
            compare(expected, results[i], operands.apply(i), wrong);
        }
        assertEquals(List.of(), wrong);
    }

    /** Lists the first case for which each operation is wrong. */
    private static void compare(long[] expected, long[] actual, String operands, List<String> wrong) {
        for (int k = 0; k < expected.length; k++) {
            String name = "operation " + k + " ";
            if (expected[k] != actual[k] && wrong.stream().noneMatch(it -> it.startsWith(name))) {
                wrong.add(name + "of " + operands + " gives " + Long.toHexString(actual[k]) + " for "
                        + Long.toHexString(expected[k]));
            }
        }
    }

    private static double[] values() {
        return DoubleStream.concat(
                        DoubleStream.of(EDGES),
                        new Random(1).doubles(40, -12, 12).map(it -> Math.signum(it % 1) * Math.pow(10, it)))
                .toArray();
    }

    /** Each of these stores its results, and returns how many there are. */
    private static int integers(long c, long d, long[] out) {
        int a = (int) c;
        int b = (int) d;
        return store(
                out,
                a + b,
                a - b,
                a * b,
                b == 0 ? 0 : a / b,
                b == 0 ? 0 : a % b,
                -a,
                a << b,
                a >> b,
                a >>> b,
                Math.abs(a),
                Math.abs(a) % (b | 1),
                (a < 0 ? -a : a) < 0 ? b : 5,
                (a < 0 ? 0 - a : a) / (b | 1),
                Math.abs(c) < 0 ? d : 5,
                c + d,
                c - d,
                c * d,
                d == 0 ? 0 : c / d,
                d == 0 ? 0 : c % d,
                -c,
                c << b,
                c >> b,
                c >>> b,
                Math.abs(c),
                Math.min(a, b),
                Math.max(c, d),
                Long.compare(c, d),
                (byte) a,
                (char) a,
                (short) a,
                bits((float) a),
                bits((float) c),
                Integer.bitCount(a),
                Long.bitCount(c),
                Integer.numberOfLeadingZeros(a),
                Long.numberOfLeadingZeros(c),
                Integer.numberOfTrailingZeros(a),
                Long.numberOfTrailingZeros(c),
                Long.highestOneBit(c),
                Long.reverse(c),
                d == 0 ? 0 : Math.floorMod(c, d),
                d == 0 ? 0 : Long.divideUnsigned(c, d),
                Math.multiplyHigh(c, d),
                Long.hashCode(c));
    }

    private static int floats(float a, float b, long[] out) {
        return store(
                out,
                bits(a + b),
                bits(a - b),
                bits(a * b),
                bits(a / b),
                bits(a % b),
                bits(-a),
                bits(a * b + a),
                bits(Math.fma(a, b, a)),
                bits(Math.min(a, b)),
                bits(Math.max(a, b)),
                bits(Math.abs(a)),
                bits((float) Math.sqrt(a)),
                bits((float) Math.floor(a)),
                bits((float) Math.ceil(a)),
                bits((float) Math.rint(a)),
                Math.round(a),
                (int) a,
                (long) a,
                (char) a,
                a < b ? 1 : 0,
                a >= b ? 1 : 0,
                a == b ? 1 : 0,
                !(a > b) ? 1 : 0,
                Float.compare(a, b),
                bits(Math.signum(a)),
                bits(Math.ulp(a)),
                bits(a * 0f),
                bits(a + 0f),
                bits(a - a),
                bits(0f - a),
                bits(a / 3f),
                bits((a + b) - b));
    }

    private static int doubles(double a, double b, long[] out) {
        return store(
                out,
                bits(a + b),
                bits(a - b),
                bits(a * b),
                bits(a / b),
                bits(a % b),
                bits(-a),
                bits(a * b + a),
                bits(Math.fma(a, b, a)),
                bits(Math.min(a, b)),
                bits(Math.max(a, b)),
                bits(Math.abs(a)),
                bits(Math.sqrt(a)),
                bits(Math.floor(a)),
                bits(Math.ceil(a)),
                bits(Math.rint(a)),
                Math.round(a),
                (int) a,
                (long) a,
                bits((float) a),
                a < b ? 1 : 0,
                a >= b ? 1 : 0,
                Double.compare(a, b),
                bits(Math.scalb(a, (int) (b * 430))),
                bits(Math.scalb((float) a, (int) (b * 50))),
                bits(Math.IEEEremainder(a, b)),
                bits((double) (long) a),
                bits(Math.nextAfter(a, b)),
                bits(Math.toDegrees(a)),
                Math.getExponent(a));
    }

    private static void functions(double a, double b, double[] out) {
        double[] all = {
            Math.sin(a), Math.cos(a), Math.tan(a), Math.asin(a), Math.acos(a), Math.atan(a), Math.atan2(a, b),
                    Math.sinh(a), Math.cosh(a),
            Math.tanh(a), Math.exp(a), Math.expm1(a), Math.log(a), Math.log10(a), Math.log1p(a), Math.pow(a, b),
                    Math.cbrt(a), Math.hypot(a, b)
        };
        for (int k = 0; k < all.length; k++) {
            out[k] = all[k];
        }
    }

    private static int store(long[] out, long... results) {
        for (int k = 0; k < results.length; k++) {
            out[k] = results[k];
        }
        return results.length;
    }

    private static long bits(float value) {
        return Float.floatToIntBits(value);
    }

    private static long bits(double value) {
        return Double.doubleToLongBits(value);
    }
}
