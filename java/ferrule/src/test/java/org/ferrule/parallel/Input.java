package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;

/** Seeded numbers for the property tests of the algorithms. On the device they are a slice that starts anywhere. */
final class Input {
    enum Pattern {
        /** Any bits, which for floating point include NaNs and subnormal numbers. */
        RANDOM,
        /** The extremes of the type, with NaN, the infinities and both zeros. */
        EDGES,
        /** Small whole numbers, so that many are equal and every sum is exact. */
        SMALL,
        EQUAL,
        SORTED,
        REVERSED
    }

    static final List<Class<?>> TYPES =
            List.of(byte.class, short.class, char.class, int.class, long.class, float.class, double.class);

    /** They lie around the size of each kind of group and tile, and the last has several runs on any device. */
    static final int[] LENGTHS = {
        0, 1, 2, 15, 16, 17, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, 2047, 2048, 2049, 3071, 3072, 3073, 4095,
        4096, 4097, 6143, 6144, 6145, 8191, 8192, 8193, 70_001
    };

    private static final double[] EDGES = {
        0, -0.0, 1, -1, Double.NaN, -Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Float.MAX_VALUE
    };
    private static final int MARGIN = 5;

    final Class<?> type;
    final int length;
    final Pattern pattern;
    /** The elements as a Java array. */
    final Object elements;

    final DeviceArray<Object> array;

    private final int start;
    private final Object whole;
    private final DeviceArray<Object> allocation;

    @SuppressWarnings("unchecked")
    Input(Device device, Class<?> type, int length, Pattern pattern, Random random) {
        this.type = type;
        this.length = length;
        this.pattern = pattern;
        this.elements = numbers(type, length, pattern, random);
        this.start = random.nextInt(MARGIN);
        this.whole = numbers(type, length + MARGIN, Pattern.SMALL, random);
        System.arraycopy(elements, 0, whole, start, length);
        this.allocation = device.allocate((Class<Object>) type.arrayType(), length + MARGIN);
        allocation.upload(whole);
        this.array = allocation.slice(start, start + length);
    }

    /** Checks an input of each type and length. The patterns take turns, and the longest length gets them all. */
    static void forAll(Device device, List<Class<?>> types, List<Pattern> patterns, Consumer<Input> check) {
        Random random = new Random(1);
        int turn = 0;
        for (Class<?> type : types) {
            for (int length : LENGTHS) {
                boolean isLongest = length == LENGTHS[LENGTHS.length - 1];
                for (Pattern pattern : isLongest ? patterns : List.of(patterns.get(turn++ % patterns.size()))) {
                    Input input = new Input(device, type, length, pattern, random);
                    check.accept(input);
                    input.allocation.close();
                }
            }
        }
    }

    /** Returns the types that a device can add up. */
    static List<Class<?>> summable(Device device, List<Class<?>> types) {
        List<Class<?>> usable = new ArrayList<>(types);
        usable.removeIf(type -> type == double.class && !device.info().supportsDouble());
        return usable;
    }

    boolean isFloatingPoint() {
        return type == float.class || type == double.class;
    }

    long longAt(int index) {
        return Array.getLong(elements, index);
    }

    double doubleAt(int index) {
        return Array.getDouble(elements, index);
    }

    /** Compares indices by their elements, as {@code Arrays.sort} does. */
    Comparator<Integer> order() {
        return isFloatingPoint() ? Comparator.comparingDouble(this::doubleAt) : Comparator.comparingLong(this::longAt);
    }

    int[] indicesBy(Comparator<Integer> order) {
        return IntStream.range(0, length).boxed().sorted(order).mapToInt(i -> i).toArray();
    }

    Object at(int[] indices) {
        Object picked = Array.newInstance(type, indices.length);
        for (int i = 0; i < indices.length; i++) {
            System.arraycopy(elements, indices[i], picked, i, 1);
        }
        return picked;
    }

    /** Asserts what the slice holds now, and that its neighbours are as they were. */
    void assertHolds(Object expected) {
        System.arraycopy(expected, 0, whole, start, length);
        assertSame(whole, allocation.download());
    }

    void assertSame(Object expected, Object actual) {
        assertArrayEquals(new Object[] {expected}, new Object[] {actual}, this::toString);
    }

    @Override
    public String toString() {
        return length + " of " + type + " from " + start + ", " + pattern;
    }

    /** Stores a sum as Java's cast to the array's type would. */
    static void set(Object array, int index, long integer, double floatingPoint) {
        if (array instanceof byte[] it) {
            it[index] = (byte) integer;
        } else if (array instanceof short[] it) {
            it[index] = (short) integer;
        } else if (array instanceof char[] it) {
            it[index] = (char) integer;
        } else if (array instanceof int[] it) {
            it[index] = (int) integer;
        } else if (array instanceof long[] it) {
            it[index] = integer;
        } else if (array instanceof float[] it) {
            it[index] = (float) floatingPoint;
        } else {
            ((double[]) array)[index] = floatingPoint;
        }
    }

    static Object sorted(Object array) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
        System.arraycopy(array, 0, copy, 0, Array.getLength(array));
        try {
            Arrays.class.getMethod("sort", array.getClass()).invoke(null, copy);
        } catch (NoSuchMethodException | IllegalAccessException | InvocationTargetException e) {
            throw new LinkageError("Arrays.sort", e);
        }
        return copy;
    }

    private static Object numbers(Class<?> type, int length, Pattern pattern, Random random) {
        Object array = Array.newInstance(type, length);
        long shared = random.nextInt(7) - 3L;
        for (int i = 0; i < length; i++) {
            long bits = random.nextLong();
            switch (pattern) {
                case SMALL -> set(array, i, bits % 50, (double) (bits % 50));
                case EQUAL -> set(array, i, shared, shared == 0 ? -0.0 : (double) shared);
                case EDGES -> {
                    long power = 1L << ((8 << random.nextInt(4)) - 1);
                    set(
                            array,
                            i,
                            random.nextBoolean() ? bits % 2 : power - (bits & 1),
                            EDGES[random.nextInt(EDGES.length)]);
                }
                default ->
                    set(
                            array,
                            i,
                            bits,
                            type == float.class ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits));
            }
        }
        if (pattern != Pattern.SORTED && pattern != Pattern.REVERSED) {
            return array;
        }
        Object ascending = sorted(array);
        for (int i = 0; i < length; i++) {
            System.arraycopy(ascending, i, array, pattern == Pattern.SORTED ? i : length - 1 - i, 1);
        }
        return array;
    }
}
