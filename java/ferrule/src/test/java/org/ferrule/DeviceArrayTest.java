package org.ferrule;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

class DeviceArrayTest {
    @OnEveryDevice
    void everyPrimitiveTypeComesBack(Device device) {
        assertArrayEquals(
                new boolean[] {true, false},
                device.upload(new boolean[] {true, false}).download());
        assertArrayEquals(
                new byte[] {-128, 127}, device.upload(new byte[] {-128, 127}).download());
        assertArrayEquals(
                new short[] {-32768, 7}, device.upload(new short[] {-32768, 7}).download());
        assertArrayEquals(
                new char[] {'a', 65535}, device.upload(new char[] {'a', 65535}).download());
        assertArrayEquals(
                new int[] {-1, 1 << 30}, device.upload(new int[] {-1, 1 << 30}).download());
        assertArrayEquals(
                new long[] {-1, 1L << 60},
                device.upload(new long[] {-1, 1L << 60}).download());
        assertArrayEquals(
                new float[] {-0f, Float.NaN},
                device.upload(new float[] {-0f, Float.NaN}).download());
        assertArrayEquals(
                new double[] {Math.PI, 1e300},
                device.upload(new double[] {Math.PI, 1e300}).download());
    }

    @OnEveryDevice
    void allocateZeroesMemoryThatThePoolReuses(Device device) {
        for (int length : new int[] {1, 1023, 4096}) {
            try (DeviceArray<byte[]> dirty = device.allocateUninitialized(byte[].class, length)) {
                dirty.fill(7);
            }
            assertArrayEquals(
                    new byte[length], device.allocate(byte[].class, length).download());
        }
    }

    @OnEveryDevice
    void anEmptyArrayWorksEverywhere(Device device) {
        DeviceArray<float[]> empty = device.upload(new float[0]);
        empty.fill(1f);
        empty.copyTo(device.allocate(float[].class, 5).slice(3, 3));
        Kernels.common(device)
                .kernel("scale")
                .launch(Grid.covering(1), 1f, empty, device.upload(new float[4]).slice(1, 1), 0);
        empty.uploadAsync(device.queue(), device.allocatePinned(0)).await();
        assertArrayEquals(new float[0], empty.download());
    }

    @OnEveryDevice
    void sliceUploadLeavesItsNeighboursAlone(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3, 4, 5});
        array.slice(1, 5).slice(1, 3).upload(new int[] {8, 9});
        assertArrayEquals(new int[] {1, 2, 8, 9, 5}, array.download());
    }

    @OnEveryDevice
    void rangesCountElementsOnBothSides(Device device) {
        DeviceArray<long[]> array = device.allocate(long[].class, 4);
        array.upload(new long[] {1, 2, 3}, 1, 2, 2);
        long[] target = {9, 9, 9, 9, 9};
        array.download(1, target, 2, 2);
        assertArrayEquals(new long[] {9, 9, 0, 2, 9}, target);
    }

    @OnEveryDevice
    void copiesOutOfBoundsAreRefused(Device device) {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3});
        assertRefused(() -> array.download(new int[2]), "int[3]", "2");
        assertRefused(() -> array.upload(new int[4]), "int[3]", "4");
        assertThrows(IndexOutOfBoundsException.class, () -> array.upload(new int[4], 0, -1, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.upload(new int[4], 3, 0, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.download(2, new int[4], 0, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.slice(2, 4));
        assertThrows(NullPointerException.class, () -> array.upload((int[]) null));
        assertArrayEquals(new int[] {1, 2, 3}, array.download());
    }

    @OnEveryDevice
    @SuppressWarnings("unchecked")
    void anArrayOfAnotherTypeIsRefusedDespiteErasure(Device device) {
        DeviceArray<Object> disguised = (DeviceArray<Object>) (DeviceArray<?>) device.allocate(long[].class, 4);
        assertRefused(() -> disguised.download(new byte[4]), "long[4]", "byte[]");
    }

    @OnEveryDevice
    void aViewReadsTheSameBytes(Device device) {
        DeviceArray<float[]> array = device.upload(new float[] {1, -2, 3});
        assertArrayEquals(
                new int[] {0xc0000000, 0x40400000},
                array.slice(1, 3).as(int[].class).download());
        assertRefused(() -> array.as(double[].class), "12 bytes", "multiples of 8");
        assertRefused(() -> array.slice(1, 3).as(long[].class), "from byte 4");
    }

    @OnEveryDevice
    void anyByteButZeroIsTrue(Device device) {
        boolean[] truths =
                device.upload(new byte[] {0, 1, 2, -128}).as(boolean[].class).download();
        assertArrayEquals(new boolean[] {false, true, true, true}, truths);
    }

    @OnEveryDevice
    void fillWritesElementsOfEveryWidth(Device device) {
        assertArrayEquals(new byte[] {0, -3, -3, 0}, filled(device, byte[].class, -3));
        assertArrayEquals(new char[] {0, 'é', 'é', 0}, filled(device, char[].class, 'é'));
        assertArrayEquals(new float[] {0, 2, 2, 0}, filled(device, float[].class, 2));
        assertArrayEquals(new long[] {0, -1, -1, 0}, filled(device, long[].class, -1));
        assertArrayEquals(new double[] {0, Math.E, Math.E, 0}, filled(device, double[].class, Math.E));
        assertRefused(() -> filled(device, float[].class, 0.1), "double 0.1", "float");
        assertRefused(() -> filled(device, byte[].class, 128), "int 128", "byte");
        assertRefused(() -> filled(device, int[].class, 1f), "float 1.0", "int");
    }

    @OnEveryDevice
    void fillReachesTheEndOfALongArrayOfDoubles(Device device) {
        double[] expected = new double[5_000_001];
        Arrays.fill(expected, Math.PI);
        DeviceArray<double[]> array = device.allocate(double[].class, expected.length);
        array.fill(Math.PI);
        assertArrayEquals(expected, array.download());
    }

    @OnEveryDevice
    void copiesOnTheDeviceMustNotOverlap(Device device) {
        DeviceArray<short[]> array = device.upload(new short[] {1, 2, 3, 4, 5});
        array.slice(0, 2).copyTo(array.slice(2, 4));
        assertRefused(() -> array.slice(0, 2).copyTo(array.slice(1, 3)), "overlap");
        assertRefused(() -> array.copyTo(array.slice(0, 2)), "short[5]", "short[2]");
        assertArrayEquals(new short[] {1, 2, 1, 2, 5}, array.download());
    }

    private static <A> A filled(Device device, Class<A> type, Object value) {
        DeviceArray<A> array = device.allocate(type, 4);
        array.slice(1, 3).fill(value);
        return array.download();
    }
}
