package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Input.Pattern;
import org.ferrule.parallel.SelectTest.Row;
import org.ferrule.testing.OnEveryDevice;

/** The algorithms that put elements in order. */
class SortTest {
    private static final List<Pattern> PATTERNS = List.of(Pattern.values());

    @OnEveryDevice
    void keysEndInTheOrderOfArraysSort(Device device) {
        checkKeys(device, Input.TYPES);
    }

    static void checkKeys(Device device, List<Class<?>> types) {
        Input.forAll(device, types, PATTERNS, keys -> {
            Parallel.on(device).sort(keys.array);
            keys.assertHolds(Input.sorted(keys.elements));
        });
    }

    @OnEveryDevice
    void valuesFollowTheirKeysAndEqualKeysKeepTheirOrder(Device device) {
        checkPairs(device, Input.TYPES);
    }

    /** Each type of key gets values of another type. */
    static void checkPairs(Device device, List<Class<?>> types) {
        Random random = new Random(7);
        Input.forAll(device, types, PATTERNS, keys -> {
            Input values = new Input(device, partnerOf(keys.type), keys.length, Pattern.RANDOM, random);
            Parallel.on(device).sort(keys.array, values.array);
            int[] order = keys.indicesBy(keys.order());
            keys.assertHolds(keys.at(order));
            values.assertHolds(values.at(order));
        });
    }

    @OnEveryDevice
    void valuesMayBeRecords(Device device) {
        int[] keys = new Random(8).ints(20_000, -300, 300).toArray();
        Row[] rows = IntStream.range(0, keys.length).mapToObj(Row::of).toArray(Row[]::new);
        DeviceArray<Row[]> values = device.upload(rows);
        Parallel.on(device).sort(device.upload(keys).slice(1, keys.length), values.slice(1, keys.length));
        Arrays.sort(rows, 1, keys.length, Comparator.comparingInt(row -> keys[row.key()]));
        assertArrayEquals(rows, values.download());
    }

    @OnEveryDevice
    void aSortKeepsTheBitsOfEachNan(Device device) {
        int[] bits = {0xffc00001, 0x7fc00002, 0x3f800000, 0xff800003};
        DeviceArray<int[]> keys = device.upload(bits);
        Parallel.on(device).sort(keys.as(float[].class));
        assertArrayEquals(new int[] {bits[2], bits[0], bits[1], bits[3]}, keys.download());
    }

    @OnEveryDevice
    void topKGivesTheGreatestFirstAndTheLowerIndexAmongEquals(Device device) {
        checkTopK(device, Input.TYPES);
    }

    static void checkTopK(Device device, List<Class<?>> types) {
        Random random = new Random(9);
        Input.forAll(device, types, PATTERNS, x -> {
            int[] order = x.indicesBy(x.order().reversed());
            for (int k :
                    new int[] {Math.min(x.length, random.nextInt(12)), random.nextBoolean() ? x.length : x.length / 2
                    }) {
                try (DeviceArray<int[]> top = Parallel.on(device).topK(x.array, k)) {
                    x.assertSame(Arrays.copyOf(order, k), top.download());
                }
            }
        });
    }

    @OnEveryDevice
    void sumByKeyAddsUpTheValuesOfEachKey(Device device) {
        checkSumsByKey(device, Input.TYPES);
    }

    static void checkSumsByKey(Device device, List<Class<?>> types) {
        Random random = new Random(10);
        Input.forAll(device, types, PATTERNS, keys -> {
            Class<?> type = Input.summable(device, List.of(partnerOf(keys.type), float.class))
                    .get(0);
            Input values = new Input(device, type, keys.length, Pattern.SMALL, random);
            TreeMap<Integer, Long> byFirstIndex = new TreeMap<>(keys.order());
            IntStream.range(0, keys.length).forEach(i -> byFirstIndex.merge(i, (long) values.doubleAt(i), Long::sum));
            Object expected = Array.newInstance(type, byFirstIndex.size());
            int at = 0;
            for (long sum : byFirstIndex.values()) {
                Input.set(expected, at++, sum, (double) sum);
            }
            try (Parallel.Sums<?, ?> sums = Parallel.on(device).sumByKey(keys.array, values.array)) {
                keys.assertSame(
                        keys.at(byFirstIndex.keySet().stream().mapToInt(i -> i).toArray()),
                        sums.keys().download());
                keys.assertSame(expected, sums.sums().download());
            }
            keys.assertHolds(keys.elements);
        });
    }

    private static Class<?> partnerOf(Class<?> type) {
        return Input.TYPES.get((Input.TYPES.indexOf(type) + 2) % Input.TYPES.size());
    }
}
