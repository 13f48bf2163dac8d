package org.ferrule.memory;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.ferrule.error.FerruleException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostBufferTest {
    @ParameterizedTest
    @ValueSource(ints = {64, 100_000})
    void valuesLieAsInANativeByteBuffer(int size) {
        ByteBuffer expected = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
        expected.put(0, (byte) -1).putShort(1, (short) -2).putChar(3, 'c').putInt(5, -4);
        expected.putLong(9, -5).putFloat(17, 6.5f).putDouble(size - 8, 7.5);
        try (HostBuffer buffer = HostBuffer.allocate(size)) {
            buffer.putByte(0, (byte) -1);
            buffer.putShort(1, (short) -2);
            buffer.putChar(3, 'c');
            buffer.putInt(5, -4);
            buffer.putLong(9, -5);
            buffer.putFloat(17, 6.5f);
            buffer.putDouble(size - 8, 7.5);
            assertEquals(expected, buffer.asByteBuffer());
            assertEquals(ByteOrder.nativeOrder(), buffer.asByteBuffer().order());
            assertEquals(
                    List.of((byte) -1, (short) -2, 'c', -4, -5L, 6.5f, 7.5),
                    List.of(
                            buffer.getByte(0),
                            buffer.getShort(1),
                            buffer.getChar(3),
                            buffer.getInt(5),
                            buffer.getLong(9),
                            buffer.getFloat(17),
                            buffer.getDouble(size - 8)));
        }
    }

    @Test
    void accessBeyondASliceIsRefused() {
        try (HostBuffer buffer = HostBuffer.allocate(16)) {
            HostBuffer slice = buffer.slice(4, 12);
            slice.putInt(4, 7);
            assertEquals(7, buffer.getInt(8));
            assertEquals(buffer.address() + 4, slice.address());
            assertThrows(IndexOutOfBoundsException.class, () -> slice.getInt(5));
            assertThrows(IndexOutOfBoundsException.class, () -> slice.putByte(-1, (byte) 0));
            assertThrows(IndexOutOfBoundsException.class, () -> slice.getLong(Long.MAX_VALUE));
            assertThrows(IndexOutOfBoundsException.class, () -> slice.put(0, new int[3]));
            assertThrows(IndexOutOfBoundsException.class, () -> slice.get(0, new int[2], 1, 2));
            assertRefused(() -> slice.put(0, "text"), "java.lang.String");
        }
    }

    @Test
    void bulkCopiesTakeRangesAndMayOverlap() {
        try (HostBuffer buffer = HostBuffer.allocate(16)) {
            buffer.put(0, new int[] {9, 1, 2, 3, 9}, 1, 3);
            buffer.slice(0, 12).copyTo(buffer.slice(4, 16));
            int[] back = new int[4];
            buffer.get(0, back);
            assertArrayEquals(new int[] {1, 1, 2, 3}, back);
        }
    }

    @Test
    void aBufferCanExceedTwoGibibytes() {
        try (HostBuffer buffer = HostBuffer.allocate(2_400_000_000L)) {
            for (long at : new long[] {(1L << 30) - 3, (1L << 31) - 1, buffer.size() - 8}) {
                buffer.putLong(at, at);
                assertEquals(at, buffer.getLong(at));
                assertEquals(
                        at,
                        buffer.slice(at - 100, Math.min(at + 100, buffer.size()))
                                .asByteBuffer()
                                .getLong(100));
            }
            assertRefused(buffer::asByteBuffer, "slice");
        }
    }

    @Test
    void impossibleSizesAreRefused() {
        assertRefused(() -> HostBuffer.allocate(-1), "-1");
        assertFails(FerruleException.class, () -> HostBuffer.allocate(Long.MAX_VALUE), "cannot allocate");
    }

    @Test
    void afterCloseAccessThrowsAndAnEscapedWindowIsHarmless() {
        HostBuffer buffer = HostBuffer.allocate(1 << 20);
        HostBuffer slice = buffer.slice(0, 8);
        ByteBuffer window = buffer.asByteBuffer().putInt(0, 7);
        buffer.close();
        buffer.close();
        System.gc();
        assertClosed(() -> buffer.getInt(0), "HostBuffer of 1048576 bytes");
        assertClosed(() -> slice.get(0, new int[1]), "HostBuffer of 8 bytes");
        assertEquals(9, window.putInt(4, 9).getInt(4));
    }

    @Test
    void aWindowKeepsItsContentsWhenItsBufferIsCollected() throws InterruptedException {
        ByteBuffer window = HostBuffer.allocate(1 << 20).asByteBuffer().putInt(0, 7);
        System.gc();
        Thread.sleep(50);
        assertEquals(7, window.getInt(0));
    }
}
