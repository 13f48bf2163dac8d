package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Input.Pattern;
import org.ferrule.testing.OnEveryDevice;

/** The algorithms that pick elements or count them. */
class SelectTest {
    record Row(int key, short tag, float weight) {
        static Row of(int i) {
            return new Row(i, (short) -i, i / 2f);
        }
    }

    @OnEveryDevice
    void aFilterKeepsWhatAStreamKeeps(Device device) {
        checkFilters(device, Input.TYPES);
    }

    static void checkFilters(Device device, List<Class<?>> types) {
        Parallel gpu = Parallel.on(device);
        Random random = new Random(5);
        Input.forAll(device, types, List.of(Pattern.RANDOM, Pattern.EDGES), x -> {
            int share = List.of(0, 1, 50, 97, 100).get(random.nextInt(5));
            Parallel.Condition condition = i -> ((i * 0x9E3779B1) >>> 8) % 100 < share;
            int[] expected = IntStream.range(0, x.length).filter(condition).toArray();
            assertEquals(expected.length, gpu.count(x.length, condition), x::toString);
            try (DeviceArray<int[]> indices = gpu.indicesWhere(x.length, condition);
                    DeviceArray<?> kept = gpu.filter(x.array, condition)) {
                x.assertSame(expected, indices.download());
                x.assertSame(x.at(expected), kept.download());
            }
        });
    }

    @OnEveryDevice
    void aFilterTakesRecords(Device device) {
        Row[] rows = IntStream.range(0, 9000).mapToObj(Row::of).toArray(Row[]::new);
        DeviceArray<Row[]> x = device.upload(rows).slice(1, rows.length);
        assertArrayEquals(
                Arrays.stream(rows).skip(1).filter(row -> row.tag % 3 == 0).toArray(),
                Parallel.on(device)
                        .filter(x, i -> Work.elements(x)[i].tag % 3 == 0)
                        .download());
    }

    @OnEveryDevice
    void aConditionWithEffectsRunsOnceAndDoesNotChangeWhatIsKept(Device device) {
        DeviceArray<int[]> x = device.upload(new int[] {1, 2, 3, 4});
        assertArrayEquals(
                new int[] {2, 4},
                Parallel.on(device)
                        .filter(x, i -> Work.elements(x)[i]++ % 2 == 0)
                        .download());
        assertArrayEquals(new int[] {2, 3, 4, 5}, x.download());
    }

    @OnEveryDevice
    void gatherAndScatterMoveElementsByTheirIndices(Device device) {
        Parallel gpu = Parallel.on(device);
        Random random = new Random(6);
        Input.forAll(device, Input.TYPES, List.of(Pattern.RANDOM), x -> {
            int[] order = x.indicesBy(x.order());
            Input out = new Input(device, x.type, x.length, Pattern.SMALL, random);
            try (DeviceArray<int[]> indices = device.upload(order);
                    DeviceArray<Object> gathered = gpu.gather(x.array, indices)) {
                x.assertSame(x.at(order), gathered.download());
                gpu.scatter(gathered, indices, out.array);
                out.assertHolds(x.elements);
            }
        });
    }

    @OnEveryDevice
    void amongRecordsWithOneIndexAWholeOneWins(Device device) {
        int n = 200_000;
        DeviceArray<Row[]> x =
                device.upload(IntStream.range(0, n).mapToObj(Row::of).toArray(Row[]::new));
        DeviceArray<Row[]> out = device.allocate(Row[].class, 101);
        Parallel.on(device)
                .scatter(
                        x, device.upload(IntStream.range(0, n).map(i -> i % 100).toArray()), out);
        Row[] rows = out.download();
        for (int i = 0; i < 100; i++) {
            assertEquals(List.of(Row.of(rows[i].key), i), List.of(rows[i], rows[i].key % 100));
        }
        assertEquals(new Row(0, (short) 0, 0), rows[100]);
    }

    @OnEveryDevice
    void aHistogramCountsEachBin(Device device) {
        for (int n : Input.LENGTHS) {
            for (int bins : new int[] {1, 256, 4096, 4097}) {
                Parallel.Binning bin = i -> ((i * i) >>> 3) % bins;
                int[] expected = new int[bins];
                IntStream.range(0, n).map(bin).forEach(it -> expected[it]++);
                try (DeviceArray<int[]> counts = Parallel.on(device).histogram(n, bins, bin)) {
                    assertArrayEquals(expected, counts.download(), n + " in " + bins);
                }
            }
        }
    }
}
