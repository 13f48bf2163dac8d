package org.ferrule.testing;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import org.ferrule.Device;
import org.ferrule.parallel.Parallel;

/**
 * One case for each part of Java that a kernel can use. A case runs on the JVM and on a device, and must give the same on both.
 * The class needs nothing but Ferrule, so that other compilers and the source launcher can take it too.
 */
@SuppressWarnings({
    "EnumOrdinal",
    "UnusedMethod",
    "UnnecessaryLambda",
    "NarrowingCompoundAssignment",
    "fallthrough",
    "FallThrough",
    "IntLongMath",
    "CompareToZero"
})
public final class Language {
    /** Computes a number from an index. */
    public interface Case extends Serializable {
        long at(int i);
    }

    private static final int COUNT = 100;
    private static final int[] PRIMES = {2, 3, 5, 7, 11, 13};
    private static final long[][] GRID = {{1, 2, 3}, {4, 5, 6}};
    private static final Point ORIGIN = new Point(0, -1);
    private static final Point[] CORNERS = {new Point(1, 1), new Point(-1, 1)};
    private static final long COMPUTED = Long.parseLong("12345678901");

    private enum Planet {
        MERCURY(3),
        VENUS(9) {
            @Override
            int weigh(int mass) {
                return -mass;
            }
        },
        EARTH(10);

        final int gravity;

        Planet(int gravity) {
            this.gravity = gravity;
        }

        int weigh(int mass) {
            return mass * gravity;
        }
    }

    private interface Shape {
        int area();

        default int doubled() {
            return 2 * area();
        }
    }

    private record Point(int x, int y) implements Shape {
        Point {
            if (x > 1_000_000) {
                throw new IllegalArgumentException("too far");
            }
        }

        Point(int both) {
            this(both, both);
        }

        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }

        @Override
        public int area() {
            return x * y;
        }
    }

    private record Segment(Point from, Point to, boolean isOpen, char name) implements Shape {
        @Override
        public int area() {
            return isOpen ? name : to.x - from.x;
        }
    }

    private record Both<A, B>(A first, B second) {}

    private static class Counter {
        int base = 7;

        int count(int i) {
            return base + i;
        }
    }

    private static final class Tripler extends Counter {
        private final int[] offsets = {10, 20};

        @Override
        int count(int i) {
            return 3 * super.count(i) + offsets[i & 1];
        }
    }

    private final int scale;

    private Language(int scale) {
        this.scale = scale;
    }

    /** Prints the cases that differ on the best device, and then how many have run. */
    public static void main(String[] args) {
        try (Device device = Device.best()) {
            differences(device, cases()).forEach(System.out::println);
            System.out.println(cases().size() + " cases");
        }
    }

    /** Returns a line for each case whose results differ. */
    public static List<String> differences(Device device, Map<String, Case> cases) {
        List<String> found = new ArrayList<>();
        cases.forEach((name, it) -> {
            long[] results = new long[COUNT];
            Parallel.on(device).forEach(COUNT, i -> results[i] = it.at(i));
            for (int i = 0; i < COUNT; i++) {
                if (results[i] != it.at(i)) {
                    found.add(name + " gives " + results[i] + " at " + i + ", and the JVM " + it.at(i));
                    break;
                }
            }
        });
        return found;
    }

    public static Map<String, Case> cases() {
        Map<String, Case> all = new LinkedHashMap<>();
        all.put("small types", Language::smallTypes);
        all.put("loops and jumps", Language::jumps);
        all.put("switches", Language::switches);
        all.put("records", Language::records);
        all.put("enums", Language::enums);
        all.put("small arrays", Language::smallArrays);
        all.put("lambdas and boxes", Language::lambdas);
        all.put(
                "constants and tables",
                i -> PRIMES[i % 6] * COMPUTED + GRID[i & 1][i % 3] + CORNERS[i & 1].x + ORIGIN.y);
        all.put("a captured this", new Language(5).scaled());
        Counter counter = new Tripler();
        Segment segment = new Segment(ORIGIN, new Point(4), false, 'x');
        Both<Long, Planet> both = new Both<>(9L, Planet.VENUS);
        byte small = -3;
        Case inner = i -> i * small;
        all.put(
                "captured objects",
                i -> counter.count(i) + segment.doubled() + both.second.weigh(i) * both.first + inner.at(i));
        return all;
    }

    private Case scaled() {
        return i -> times(i) + scale;
    }

    private int times(int i) {
        return i * scale;
    }

    private static long smallTypes(int i) {
        byte b = (byte) (i * 5);
        short s = (short) (i * 1001);
        char c = (char) -i;
        b >>>= 1;
        s *= s;
        c++;
        boolean isOdd = (i % 2 == 1) ^ (b < 0);
        float f = i / 7f - 3;
        return b + 31L * s + 961L * c + (isOdd ? 1 : 0) + (long) (f * 1e6f) + Math.round(f) + Byte.toUnsignedInt(b);
    }

    private static long jumps(int i) {
        long sum = 0;
        int first = 1;
        int second = 2;
        outer:
        for (int a = 0; a < 9; a++) {
            int b = a;
            do {
                if ((a * b + i) % 7 == 0) {
                    continue outer;
                } else if (a * b > i) {
                    break outer;
                }
                int swapped = first;
                first = second;
                second = swapped + b;
            } while (--b > 0);
            while (sum % 3 != 1 || a == 100) {
                sum += a * 3 + 1;
            }
            if (sum > 60 + i) {
                return -sum;
            }
        }
        return sum * 1000 + first - second;
    }

    private static long switches(int i) {
        int value = 0;
        switch (i % 7) {
            case 0:
                value += 1;
            case 1, 2:
                value += 10;
                break;
            default:
                value = -1;
            case 5:
                value *= 3;
        }
        return value
                + switch (i * 1000) {
                    case 1000, 99_000 -> 500;
                    case 5000 -> {
                        for (int k = 0; k < i; k++) {
                            value += k;
                        }
                        yield value;
                    }
                    default -> 0;
                };
    }

    private static long records(int i) {
        Point sum = ORIGIN;
        Point largest = null;
        for (int k = 0; k < i % 5; k++) {
            sum = sum.plus(new Point(k, i));
            largest = largest == null || sum.area() > largest.area() ? sum : largest;
        }
        Shape shape = i % 3 == 0 ? sum : new Segment(sum, new Point(i), i % 2 == 0, 'a');
        int extra = shape instanceof Segment segment ? segment.to.y : ((Point) shape).y;
        return shape.doubled()
                + extra
                + Objects.hashCode(largest)
                + (sum.equals(largest) ? 1000 : 0)
                + shape.hashCode();
    }

    private static long enums(int i) {
        Planet planet = Planet.values()[i % 3];
        int code = switch (planet) {
            case EARTH -> 1;
            case MERCURY, VENUS -> planet == Planet.VENUS ? 2 : 3;
        };
        for (Planet other : Planet.values()) {
            code = code * 5 + other.compareTo(planet) + (other.equals(planet) ? other.ordinal() : 0);
        }
        return code * 1000L + planet.weigh(i) + planet.gravity;
    }

    private static long smallArrays(int i) {
        int[] window = {i % 5, 3, i % 3, -i};
        long[][] table = new long[2][3];
        Point[] points = new Point[3];
        float[] weights = new float[4];
        Arrays.fill(weights, 0.5f);
        for (int a = 1; a < window.length; a++) {
            for (int b = a; b > 0 && window[b - 1] > window[b]; b--) {
                int larger = window[b - 1];
                window[b - 1] = window[b];
                window[b] = larger;
            }
            int[] fresh = new int[2];
            fresh[a & 1] += a;
            table[a & 1][a % 3] += fresh[0] * 10L + fresh[1];
        }
        points[i % 3] = new Point(i, 2);
        int[] chosen = i % 2 == 0 ? window : PRIMES;
        int area = points[1] == null ? -1 : points[1].area();
        return chosen[2] + 100L * table[1][i % 3] + area + (long) (weights[i & 3] * i) + largest(i, 50, window[3]);
    }

    private static int largest(int... values) {
        int largest = Integer.MIN_VALUE;
        for (int value : values) {
            largest = Math.max(largest, value);
        }
        return largest;
    }

    private static long lambdas(int i) {
        IntUnaryOperator shifted = x -> x + i;
        IntFunction<Point> diagonal = Point::new;
        BinaryOperator<Integer> larger = Integer::max;
        Integer boxed = larger.apply(i, 40);
        Both<Float, Boolean> both = new Both<>(i * 0.5f, boxed > 50);
        long nested = fold(3, (sum, k) -> sum + fold((int) k, Long::sum));
        return shifted.andThen(x -> x * 2).applyAsInt(boxed)
                + diagonal.apply(i).area()
                + both.first.longValue()
                + (both.second ? nested : 0);
    }

    private static long fold(int count, LongBinaryOperator step) {
        long value = 1;
        for (int k = 0; k < count; k++) {
            value = step.applyAsLong(value, k);
        }
        return value;
    }
}
