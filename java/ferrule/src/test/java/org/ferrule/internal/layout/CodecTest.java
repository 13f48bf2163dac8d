package org.ferrule.internal.layout;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import org.ferrule.Backend;
import org.ferrule.Float3;
import org.ferrule.Length;
import org.junit.jupiter.api.Test;

/** A program must not notice when a codec changes from reflection to method handles. */
@SuppressWarnings({"ArrayRecordComponent", "ByteBufferBackingArray"})
class CodecTest {
    record Scalars(boolean z, byte b, short s, char c, int i, long l, float f, double d) {}

    record Nested(
            Scalars one,
            @Length({2, 3}) short[][] table,
            @Length(2) Float3[] points) {}

    record Positive(int value) {
        Positive {
            if (value <= 0) {
                throw new ArithmeticException("not positive");
            }
        }
    }

    private final Layout layout = Layouts.ofRecord(Nested.class, Backend.OPENCL);
    private final HandleCodec handles = new HandleCodec(layout);
    private final ReflectiveCodec reflective = ReflectiveCodec.of(layout, "Nested", "");

    @Test
    void bothWaysReadAndWriteTheSameBytes() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            ByteBuffer struct = buffer();
            random.nextBytes(struct.array());
            ByteBuffer first = buffer();
            ByteBuffer second = buffer();
            handles.write(first, 0, reflective.read(struct, 0));
            reflective.write(second, 0, handles.read(struct, 0), null);
            assertArrayEquals(first.array(), second.array());
            assertEquals(struct.getLong(16), first.getLong(16));
        }
    }

    @Test
    void bothWaysRefuseABadRecordInTheSameWords() {
        Nested good = (Nested) handles.read(buffer(), 0);
        List<Nested> bad = List.of(
                new Nested(null, good.table, good.points),
                new Nested(good.one, new short[2][2], good.points),
                new Nested(good.one, new short[2][], good.points),
                new Nested(good.one, good.table, new Float3[2]),
                new Nested(null, null, new Float3[1]));
        for (Nested record : bad) {
            assertEquals(
                    assertThrows(RuntimeException.class, () -> handles.write(buffer(), 0, record))
                            .toString(),
                    assertThrows(RuntimeException.class, () -> reflective.write(buffer(), 0, record, null))
                            .toString());
        }
    }

    @Test
    void aConstructorsExceptionArrivesUnwrapped() {
        Codec codec = Layouts.ofRecord(Positive.class, Backend.CUDA).codec();
        assertThrows(ArithmeticException.class, () -> codec.read(buffer(), 0));
    }

    private ByteBuffer buffer() {
        return ByteBuffer.allocate(layout.size()).order(ByteOrder.nativeOrder());
    }
}
