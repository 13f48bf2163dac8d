package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class PhiloxTest {
    private static final int N = 1 << 18;

    /** Random123 publishes this answer, and only counters whose high half is zero can be reached. */
    @Test
    void bitsAreThePublishedOnes() {
        assertEquals(0xE169C58D6627E8D5L, Philox.bits(0, 0));
        assertEquals(0xE169C5 * 0x1p-24f, Philox.uniform(0, 0));
    }

    /** The generator as its paper states it gives the other two published answers, and so vouches for all seeds and indices. */
    @Test
    void bitsAreThoseOfTheWholeGenerator() {
        assertArrayEquals(
                new int[] {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                generate(new int[] {-1, -1, -1, -1}, -1, -1));
        assertArrayEquals(
                new int[] {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
                generate(new int[] {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822, 0x299f31d0));
        Random random = new Random(11);
        for (int round = 0; round < 1000; round++) {
            long seed = random.nextLong();
            long index = random.nextLong();
            int[] words = generate(new int[] {(int) index, (int) (index >> 32), 0, 0}, (int) seed, (int) (seed >> 32));
            assertEquals((long) words[1] << 32 | Integer.toUnsignedLong(words[0]), Philox.bits(seed, index));
        }
    }

    @OnEveryDevice
    void aDeviceComputesTheSameNumbers(Device device) {
        long seed = 0x1234_5678_9ABC_DEF0L;
        long[] bits = new long[5000];
        float[] floats = new float[2 * bits.length];
        Parallel.on(device).forEach(bits.length, i -> {
            bits[i] = Philox.bits(seed, i * 0x1_0000_0001L);
            floats[2 * i] = Philox.uniform(seed, i);
            floats[2 * i + 1] = Philox.normal(seed, i);
        });
        for (int i = 0; i < bits.length; i++) {
            assertEquals(
                    List.of(Philox.bits(seed, i * 0x1_0000_0001L), Philox.uniform(seed, i), Philox.normal(seed, i)),
                    List.of(bits[i], floats[2 * i], floats[2 * i + 1]));
        }
    }

    /** Each tolerance is about four standard errors. */
    @Test
    void normalNumbersHaveTheNormalDistribution() {
        double[] numbers =
                IntStream.range(0, N).mapToDouble(i -> Philox.normal(5, i)).toArray();
        double[][] sharesBelow = {
            {-3, 0.0013499}, {-2, 0.0227501}, {-1, 0.1586553}, {0, 0.5}, {0.5, 0.6914625}, {3, 0.9986501}
        };
        for (double[] point : sharesBelow) {
            double share =
                    (double) Arrays.stream(numbers).filter(it -> it < point[0]).count() / N;
            assertEquals(point[1], share, 4 * Math.sqrt(point[1] * (1 - point[1]) / N), "below " + point[0]);
        }
        assertEquals(0, Arrays.stream(numbers).sum() / N, 4 / Math.sqrt(N));
        assertEquals(1, Arrays.stream(numbers).map(it -> it * it).sum() / N, 4 * Math.sqrt(2.0 / N));
    }

    private static int[] generate(int[] counter, int firstKey, int secondKey) {
        int[] words = counter;
        for (int round = 0; round < 10; round++) {
            long first = Integer.toUnsignedLong(words[0]) * 0xD2511F53L;
            long second = Integer.toUnsignedLong(words[2]) * 0xCD9E8D57L;
            words = new int[] {
                (int) (second >> 32) ^ words[1] ^ (firstKey + round * 0x9E3779B9),
                (int) second,
                (int) (first >> 32) ^ words[3] ^ (secondKey + round * 0xBB67AE85),
                (int) first
            };
        }
        return words;
    }
}
