package org.ferrule.internal.dropin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.internal.jni.Library;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sizes reach each way of copying: the JVM's, one thread's, and that of several with streaming stores. */
class SpanTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 1000, 300_001, 2_500_001})
    void bytesGoBetweenArraysOfAnyTypeAndLeaveTheirNeighbours(int count) {
        Library.load();
        long size = 4L * count;
        int[] source = new Random(count).ints(count + 1L).toArray();
        int[] ints = new int[count + 3];
        byte[] bytes = new byte[4 * count + 5];
        new Span(source, 4, size).copyTo(new Span(ints, 8, size));
        new Span(source, 4, size).copyTo(new Span(bytes, 3, size));

        int[] expectedInts = new int[ints.length];
        System.arraycopy(source, 1, expectedInts, 2, count);
        ByteBuffer expectedBytes = ByteBuffer.allocate(bytes.length).order(ByteOrder.nativeOrder());
        expectedBytes.position(3).asIntBuffer().put(source, 1, count);
        assertArrayEquals(expectedInts, ints);
        assertArrayEquals(expectedBytes.array(), bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 2_500_001})
    void rangesOfOneArrayMayOverlap(int count) {
        int[] values = IntStream.rangeClosed(0, count).toArray();
        new Span(values, 0, 4L * count).copyTo(new Span(values, 4, 4L * count));
        assertArrayEquals(IntStream.range(0, count).toArray(), Arrays.copyOfRange(values, 1, count + 1));
    }
}
