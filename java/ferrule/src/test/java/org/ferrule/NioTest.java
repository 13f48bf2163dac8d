package org.ferrule;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.testing.OnEveryDevice;

class NioTest {
    private static List<IntBuffer> everyKind() {
        List<IntBuffer> kinds = new ArrayList<>(
                List.of(IntBuffer.allocate(6), IntBuffer.allocate(9).slice(2, 6)));
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            kinds.add(ByteBuffer.allocate(24).order(order).asIntBuffer());
            kinds.add(ByteBuffer.allocateDirect(27).slice(3, 24).order(order).asIntBuffer());
        }
        return kinds;
    }

    @OnEveryDevice
    void theElementsFromPositionToLimitArrive(Device device) {
        DeviceArray<int[]> array = device.allocate(int[].class, 3);
        for (IntBuffer buffer : everyKind()) {
            buffer.put(new int[] {1, 2, 3, 4, 5, 6}).position(2).limit(5);
            for (IntBuffer source : List.of(buffer, buffer.asReadOnlyBuffer())) {
                array.fill(0);
                array.upload(source);
                assertArrayEquals(new int[] {3, 4, 5}, array.download());
            }
            array.fill(-7);
            array.download(buffer);
            assertEquals(3, buffer.remaining());
            assertEquals(IntBuffer.wrap(new int[] {1, 2, -7, -7, -7, 6}), buffer.clear());
            array.slice(0, 0).upload(buffer.limit(0));
        }
    }

    @OnEveryDevice
    void bytesInTheNativeOrderPassForAnyType(Device device) {
        DeviceArray<Int2[]> array = device.allocate(Int2[].class, 1);
        array.upload(ByteBuffer.allocateDirect(12)
                .order(ByteOrder.nativeOrder())
                .putInt(4, 8)
                .putInt(8, 9)
                .position(4));
        assertEquals(new Int2(8, 9), array.download()[0]);
        DeviceArray<char[]> letters = device.allocate(char[].class, 2);
        letters.upload(CharBuffer.wrap("ab"));
        assertArrayEquals(new char[] {'a', 'b'}, letters.download());
    }

    @OnEveryDevice
    void whatCannotArriveIsRefusedWithTheReason(Device device) {
        DeviceArray<int[]> array = device.allocate(int[].class, 3);
        assertRefused(() -> array.upload(IntBuffer.allocate(4)), "int[3]", "4 elements remaining");
        assertRefused(() -> array.upload(FloatBuffer.allocate(3)), "int[3]", "FloatBuffer");
        assertRefused(() -> array.download(IntBuffer.allocate(3).asReadOnlyBuffer()), "read-only");
        assertRefused(() -> array.upload(ByteBuffer.allocate(12)), "BIG_ENDIAN", "nativeOrder", "FileChannel");
    }
}
