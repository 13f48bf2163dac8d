package org.ferrule.cuda.curand;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.curand.CURAND.*;
import static org.ferrule.cuda.curand.curandRngType.*;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.error.DriverException;
import org.ferrule.testing.OnEveryDevice;

class RandomTest {
    private static final int COUNT = 1 << 20;

    @OnEveryDevice(CUDA)
    void eachDistributionHasItsMoments(Device device) {
        CurandGenerator random = CurandGenerator.on(device.newQueue(), CURAND_RNG_PSEUDO_PHILOX4_32_10)
                .seed(1);
        DeviceArray<float[]> floats = device.allocate(float[].class, COUNT);
        DeviceArray<double[]> doubles = device.allocate(double[].class, COUNT);
        DeviceArray<int[]> ints = device.allocate(int[].class, COUNT);
        random.uniform(floats);
        assertMoments(0.5, 1.0 / 12, stream(floats));
        random.uniformDouble(doubles);
        assertMoments(0.5, 1.0 / 12, Arrays.stream(doubles.download()));
        random.normal(floats, 3, 2);
        assertMoments(3, 4, stream(floats));
        random.normalDouble(doubles, -1, 0.5);
        assertMoments(-1, 0.25, Arrays.stream(doubles.download()));
        random.logNormal(floats, 1, 0.5f);
        assertMoments(1, 0.25, stream(floats).map(Math::log));
        random.logNormalDouble(doubles, 2, 1);
        assertMoments(2, 1, Arrays.stream(doubles.download()).map(Math::log));
        random.poisson(ints, 7);
        assertMoments(7, 7, Arrays.stream(ints.download()).asDoubleStream());
        random.bits(ints);
        assertMoments(16, 8, Arrays.stream(ints.download()).mapToDouble(Integer::bitCount));
        DeviceArray<long[]> longs = doubles.as(long[].class);
        CurandGenerator.on(device.queue(), CURAND_RNG_QUASI_SOBOL64).longBits(longs);
        assertMoments(0.5, 1.0 / 12, Arrays.stream(longs.download()).mapToDouble(bits -> (bits >>> 11) * 0x1p-53));
    }

    @OnEveryDevice(CUDA)
    void aSeedRepeatsItsSequenceOnTheDeviceAndOnTheHost(Device device) {
        CurandGenerator random = CurandGenerator.on(device.queue(), CURAND_RNG_PSEUDO_XORWOW);
        DeviceArray<int[]> values = device.allocate(int[].class, 1000);
        random.seed(42).bits(values);
        int[] first = values.download();
        random.seed(43).bits(values);
        assertFalse(Arrays.equals(first, values.download()));
        random.seed(42).bits(values);
        assertArrayEquals(first, values.download());

        curandGenerator_t host = curandCreateGeneratorHost(CURAND_RNG_PSEUDO_XORWOW);
        int[] onHost = new int[first.length];
        curandSetPseudoRandomGeneratorSeed(host, 42);
        curandGenerate(host, onHost, onHost.length);
        assertArrayEquals(first, onHost);
        assertRefused(() -> curandGenerate(host, onHost, 1001), "1000 elements", "1001");
        assertRefused(() -> curandGenerate(host, CUdeviceptr.of(values), 1), "fills a Java array");
        assertRefused(() -> curandGenerate(random.handle(), onHost, 1), "fills the device's memory");
        curandDestroyGenerator(host);
    }

    @OnEveryDevice(CUDA)
    void anOddCountOfNormalNumbersIsExplained(Device device) {
        CurandGenerator random = CurandGenerator.on(device.queue(), CURAND_RNG_PSEUDO_DEFAULT);
        assertFails(DriverException.class, () -> random.normal(device.allocate(float[].class, 3), 0, 1), "in pairs");
    }

    @OnEveryDevice(CUDA)
    void sobolsFirstDimensionHalvesItsSteps(Device device) {
        int[] vectors = curandGetDirectionVectors32(curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_32_JOEKUO6);
        assertArrayEquals(IntStream.range(0, 32).map(i -> 1 << (31 - i)).toArray(), Arrays.copyOf(vectors, 32));
    }

    private static DoubleStream stream(DeviceArray<float[]> array) {
        float[] values = array.download();
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]);
    }

    private static void assertMoments(double mean, double variance, DoubleStream stream) {
        double[] values = stream.toArray();
        assertEquals(mean, Arrays.stream(values).sum() / COUNT, 5 * Math.sqrt(variance / COUNT));
        assertEquals(
                variance,
                Arrays.stream(values).map(x -> (x - mean) * (x - mean)).sum() / COUNT,
                variance / 100);
    }
}
