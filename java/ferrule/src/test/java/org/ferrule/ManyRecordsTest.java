package org.ferrule;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.ferrule.testing.OnEveryDevice;

/** Arrays of records that are long enough for several threads to convert. */
class ManyRecordsTest {
    private static final int COUNT = 200_003;
    private static final AtomicReference<Device> INITIALISING_ON = new AtomicReference<>();

    record Padded(byte small, int large) {
        Padded {
            if (large < 0) {
                throw new IllegalArgumentException("negative: " + large);
            }
        }
    }

    record Early(long value) {
        static final Early[] TABLE =
                INITIALISING_ON.get().upload(ascending()).as(Early[].class).download();
    }

    @OnEveryDevice
    void everyRecordArrivesWithZerosInItsPadding(Device device) {
        Int2[] ones = new Int2[COUNT];
        Arrays.fill(ones, new Int2(-1, -1));
        device.upload(ones).close();
        Padded[] records = padded();
        DeviceArray<Padded[]> array = device.upload(records);
        int[] words = new int[2 * COUNT];
        Arrays.setAll(words, i -> i % 2 == 0 ? 7 : i / 2);
        assertArrayEquals(words, array.as(int[].class).download());
        assertArrayEquals(records, array.download());
    }

    @OnEveryDevice
    void theFirstBadRecordIsReportedAndTheDevicesArrayStays(Device device) {
        DeviceArray<Padded[]> array = device.allocate(Padded[].class, COUNT);
        Padded[] records = padded();
        Arrays.fill(records, 100_000, COUNT, null);
        assertFails(NullPointerException.class, () -> array.upload(records), "Element 100000 ");
        assertArrayEquals(new int[2 * COUNT], array.as(int[].class).download());

        int[] words = new int[2 * COUNT];
        Arrays.setAll(words, i -> 50_000 - i / 2);
        array.as(int[].class).upload(words);
        assertEquals(
                "negative: -1",
                assertFails(IllegalArgumentException.class, array::download).getMessage());
    }

    @OnEveryDevice
    void aRecordsOwnInitialiserCanDownloadThem(Device device) {
        INITIALISING_ON.set(device);
        assertArrayEquals(
                ascending(), Arrays.stream(Early.TABLE).mapToLong(Early::value).toArray());
    }

    private static long[] ascending() {
        long[] values = new long[COUNT];
        Arrays.setAll(values, i -> i);
        return values;
    }

    private static Padded[] padded() {
        Padded[] records = new Padded[COUNT];
        Arrays.setAll(records, i -> new Padded((byte) 7, i));
        return records;
    }
}
