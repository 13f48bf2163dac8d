package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.error.CompileException;
import org.ferrule.testing.OnEveryDevice;

/** What the algorithms refuse before anything runs, and how their checks fail on the device. */
class AlgorithmErrorTest {
    record Quarter(long a, long b, long c, long d, long e, long f, long g, long h, long i) {}

    record TooLarge(Quarter a, Quarter b, Quarter c, Quarter d) {}

    @OnEveryDevice
    @SuppressWarnings({"unchecked", "rawtypes"})
    void arraysThatDoNotFitTogetherAreRefused(Device device) {
        Parallel gpu = Parallel.on(device);
        DeviceArray<int[]> x = device.upload(new int[] {3, 1, 2});
        DeviceArray<int[]> longer = device.allocate(int[].class, 4);
        DeviceArray floats = device.allocate(float[].class, 3);
        assertRefused(() -> gpu.scan(x, longer), "scan: out has 4 elements, but in has 3");
        assertRefused(() -> gpu.scanExclusive(x, floats), "out is a DeviceArray float[3]", "elements of in are int");
        assertRefused(() -> gpu.scan(3, 0f, i -> 1f, Float::sum, x), "the identity is a float");
        assertRefused(() -> gpu.scan(2, 0, i -> 1, Integer::sum, x), "out has 3 elements, but n is 2");
        assertRefused(() -> gpu.scan(longer.slice(0, 3), longer.slice(1, 4)), "out and in overlap");
        assertRefused(() -> gpu.sort(x, longer), "sort: values has 4 elements, but keys has 3");
        assertRefused(() -> gpu.sort(x, x), "values and keys overlap");
        assertRefused(() -> gpu.sumByKey(x, longer), "sumByKey: values has 4");
        assertRefused(() -> gpu.gather(x, floats), "indices is a DeviceArray float[3]", "must hold ints");
        assertRefused(() -> gpu.scatter(x, longer, longer), "indices has 4 elements, but x has 3");
        assertRefused(() -> gpu.scatter(x, x, x), "out and x overlap");
        assertRefused(() -> gpu.scatter(x, x, floats), "elements of x are int");
        assertRefused(() -> gpu.sum(device.allocate(boolean[].class, 1)), "must hold primitive numbers");
        assertRefused(() -> gpu.sort(device.allocate(Quarter[].class, 1)), "keys is a DeviceArray Quarter[1]");
        assertRefused(() -> gpu.topK(x, 4), "k is 4, but x has only 3");
        assertRefused(() -> gpu.histogram(3, -1, i -> 0), "bins is -1");
        assertRefused(() -> gpu.count(1L << 31, i -> true), "more than an int can index", "slice");
        assertFails(NullPointerException.class, () -> gpu.sort(x, null), "values");
        assertArrayEquals(new int[] {3, 1, 2}, x.download());
    }

    @OnEveryDevice
    void aClosedArrayAndOneOfAnotherDeviceAreRefused(Device device) {
        Parallel gpu = Parallel.on(device);
        DeviceArray<int[]> x = device.upload(new int[] {3, 1, 2});
        DeviceArray<int[]> closed = device.allocate(int[].class, 3);
        closed.close();
        assertClosed(() -> gpu.sort(x, closed), "DeviceArray int[3]");
        assertClosed(() -> gpu.sum(closed), "DeviceArray int[3]");
        assertClosed(() -> gpu.filter(x, i -> Work.elements(closed)[i] > 0), "DeviceArray int[3]");
        assertFails(IllegalStateException.class, () -> gpu.max(DeviceArray.none()), "null pointer");
        try (Device other = Device.open(device.info())) {
            DeviceArray<int[]> foreign = other.allocate(int[].class, 3);
            assertRefused(() -> gpu.sort(x, foreign), "values is a DeviceArray int[3]", "another Device");
            assertRefused(() -> gpu.histogram(3, 1, i -> Work.elements(foreign)[i]), "another Device");
        }
        assertArrayEquals(new int[] {3, 1, 2}, x.download());
        assertEquals(1, device.usage().arrays());
    }

    @OnEveryDevice
    void valuesThatCannotBeCombinedAreRefused(Device device) {
        Parallel gpu = Parallel.on(device);
        Quarter quarter = new Quarter(0, 0, 0, 0, 0, 0, 0, 0, 0);
        TooLarge large = new TooLarge(quarter, quarter, quarter, quarter);
        assertRefused(
                () -> gpu.reduce(1, "", i -> "a", String::concat),
                "java.lang.String",
                "a box, such as 0f, or a record");
        assertRefused(() -> gpu.reduce(1, large, i -> large, (a, b) -> a), "288 bytes, but the limit is 256");
        assertFails(
                CompileException.class,
                () -> gpu.reduce(1, 0, i -> 1f, (a, b) -> a),
                "AlgorithmErrorTest.java:",
                "returns Float, but the identity is of the class Integer");
        assertFails(CompileException.class, () -> gpu.count(1, i -> Work.localId(0) > 0), "Use the lambda's index");
        assertFails(CompileException.class, () -> gpu.reduce(1, 0, i -> Work.groupSum(i), Integer::sum), "@JavaKernel");
    }

    @OnEveryDevice
    void aFailedCheckInALambdaThrowsAtItsLineAndTheNextCallWorks(Device device) {
        Parallel gpu = Parallel.on(device);
        int[] ones = IntStream.generate(() -> 1).limit(9000).toArray();
        Parallel.Mapper<Integer> element = i -> ones[i];
        int line = new Throwable().getStackTrace()[0].getLineNumber() - 1;
        Throwable thrown = assertFails(
                ArrayIndexOutOfBoundsException.class,
                () -> gpu.reduce(ones.length + 1, 0, element, Integer::sum),
                "Index 9000 out of bounds for length 9000");
        assertEquals(line, thrown.getStackTrace()[0].getLineNumber());
        assertEquals(9000, gpu.reduce(ones.length, 0, element, Integer::sum));
        assertFails(ArithmeticException.class, () -> gpu.reduce(70_000, 0, i -> 50_000, Math::addExact), "overflow");
        assertFails(
                NullPointerException.class,
                () -> gpu.reduce(9, 0, i -> i == 4 ? null : (Integer) i, Integer::sum),
                "null");
        assertFails(ArithmeticException.class, () -> gpu.indicesWhere(9, i -> 1 / (i - 4) > 0), "/ by zero");
        device.queue().finish();
    }

    @OnEveryDevice
    void anIndexOrABinOutOfRangeThrowsWhenTheResultIsRead(Device device) {
        Parallel gpu = Parallel.on(device);
        Class<ArrayIndexOutOfBoundsException> outOfBounds = ArrayIndexOutOfBoundsException.class;
        DeviceArray<int[]> x = device.upload(new int[] {5, 6, 7});
        DeviceArray<int[]> gathered = gpu.gather(x, device.upload(new int[] {0, 3}));
        assertFails(outOfBounds, gathered::download, "Index 3 out of bounds for length 3");
        assertFails(outOfBounds, () -> gpu.sum(gathered), "Index 3");

        DeviceArray<int[]> all = device.allocate(int[].class, 5);
        gpu.scatter(x, device.upload(new int[] {0, -1, 1}), all.slice(1, 4));
        gpu.sort(all.slice(1, 4));
        assertFails(outOfBounds, all::download, "Index -1 out of bounds for length 3");
        assertArrayEquals(new int[] {0}, all.slice(0, 1).download());
        gpu.scan(x, all.slice(1, 4));
        assertArrayEquals(new int[] {0, 5, 11, 18, 0}, all.download());

        assertFails(outOfBounds, gpu.histogram(9000, 10, i -> i == 8200 ? 10 : 0)::download, "Index 10", "length 10");
        int[] bins = {0, -2};
        assertFails(outOfBounds, () -> gpu.histogram(2, 10, i -> bins[i]), "Index -2");
    }
}
