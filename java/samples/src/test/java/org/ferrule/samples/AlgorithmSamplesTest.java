package org.ferrule.samples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.ferrule.samples.KMeans.Cluster;
import org.ferrule.samples.OptionPricing.AsianCall;
import org.ferrule.testing.OnEveryDevice;

class AlgorithmSamplesTest {
    @OnEveryDevice
    void kMeansFindsThePaletteThatStreamsFind(Device device) {
        int[] pixels = new Random(1).ints(20_000).toArray();
        int[] expected = KMeans.greys(5);
        for (int round = 0; round < 4; round++) {
            Arrays.stream(pixels)
                    .boxed()
                    .collect(Collectors.toMap(pixel -> KMeans.nearest(pixel, expected), Cluster::of, Cluster::plus))
                    .forEach((label, cluster) -> expected[label] = cluster.mean());
        }
        assertArrayEquals(expected, KMeans.palette(device, pixels, KMeans.greys(5), 4));
    }

    @OnEveryDevice
    void kMeansKeepsAColourThatNoPixelIsNear(Device device) {
        int[] pixels = {0xff000010, 0xffffe0f0, 0xff100000, 0xffffe0e0};
        assertArrayEquals(
                new int[] {0xff080008, 0xff7f7f7f, 0xffffe0e8}, KMeans.palette(device, pixels, KMeans.greys(3), 2));
    }

    @OnEveryDevice
    void theRevenueIsThatOfAGroupingCollector(Device device) {
        int rows = device.info().kind() == DeviceInfo.Kind.CPU ? 300_000 : 100_000_000;
        Map<Integer, Long> expected = GroupBy.revenueOnJvm(rows);
        assertEquals(1024, expected.size());
        assertEquals(expected, GroupBy.revenue(device, rows));
    }

    @OnEveryDevice
    void theNearestTenAreThoseOfASortedStream(Device device) {
        Random random = new Random(2);
        float[] query = {0.5f, -1, 0.25f};
        float[] points = new float[50_000 * query.length];
        for (int i = 0; i < points.length; i++) {
            points[i] = (float) random.nextGaussian();
        }
        int[] expected = IntStream.range(0, 50_000)
                .boxed()
                .sorted(Comparator.comparing(i -> NearestNeighbours.squaredDistance(points, i, query)))
                .limit(10)
                .mapToInt(i -> i)
                .toArray();
        assertArrayEquals(expected, NearestNeighbours.nearestTen(device.upload(points), query));
    }

    @OnEveryDevice
    void theOptionHasThePriceOfAStreamAndOfBlackAndScholes(Device device) {
        AsianCall monthly = new AsianCall(100, 100, 0.05f, 0.2f, 1, 12);
        double expected = IntStream.range(0, 20_000)
                .mapToDouble(monthly::payoff)
                .average()
                .orElseThrow();
        assertEquals(expected, OptionPricing.price(device, monthly, 20_000), 1e-3);
        // With one date it is a European option, whose price has a formula. The margin is four standard errors.
        assertEquals(10.4506, OptionPricing.price(device, new AsianCall(100, 100, 0.05f, 0.2f, 1, 1), 1_000_000), 0.06);
    }
}
