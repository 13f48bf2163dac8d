package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.ferrule.parallel.JavaKernel;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.StoredBinaries;

/** {@code PrecompiledTest} has the cases that need a JVM without NVRTC. */
@SuppressWarnings("ArrayRecordComponent")
class BinaryTest {
    private static final Grid ONE = Grid.exactly(1);
    private static final String STRUCTS = """
            struct Unrelated { long other; int count; };
            struct Tag { float x, y; };
            typedef struct Tag Point;
            typedef struct { int count; Point corners[2]; short kind; char flag; } Shape;
            #define FIELD(name) int name##_value;
            typedef struct { FIELD(hidden) } Spelled;
            KERNEL measure(GLOBAL const Shape* shapes, GLOBAL const Point* points, GLOBAL float* result) {
                *result = shapes->count * shapes->corners[1].y + shapes->kind + points->x; // a secret remark
            }
            KERNEL spelled(GLOBAL Spelled* values) {}
            """;

    record Point(float x, float y) {}

    record Shape(int count, @Length(2) Point[] corners, short kind, byte flag) {}

    record Swapped(float y, float x) {}

    record WrongInside(int count, @Length(2) Swapped[] corners, short kind, byte flag) {}

    record WithoutFlag(int count, @Length(2) Point[] corners, short kind) {}

    record Spelled(int hidden_value) {}

    record Step(int amount, long factor) {}

    static final class InJava {
        static Number offset = 100;

        @JavaKernel
        static void advance(int[] values, Step step, int index) {
            values[index + Work.globalId(0)] += (int) (step.amount * step.factor) + (Integer) offset;
        }
    }

    @OnEveryDevice
    void aLoadedProgramTakesTheRightRecordsAndRefusesOthers(Device device, Device other) {
        byte[] binary = Kernels.compile(other, STRUCTS).binary();
        other.close();
        assertFalse(new String(binary, StandardCharsets.ISO_8859_1).contains("secret remark"));
        Program program = device.load(binary);
        assertEquals(List.of("measure", "spelled"), program.kernelNames());
        Kernel measure = program.kernel("measure");
        Point[] corners = {new Point(1, 2), new Point(3, 4)};
        DeviceArray<Shape[]> shapes = device.upload(new Shape[] {new Shape(10, corners, (short) 5, (byte) 0)});
        DeviceArray<float[]> result = device.allocate(float[].class, 1);
        measure.launch(ONE, shapes, device.upload(corners), result);
        assertArrayEquals(new float[] {46}, result.download());
        DeviceArray<float[]> points = device.upload(new float[] {7, 8});
        measure.launch(ONE, shapes, points, result);
        assertArrayEquals(new float[] {52}, result.download());

        assertRefused(
                () -> measure.launch(ONE, device.allocate(WrongInside[].class, 1), points, result),
                "WrongInside.corners[0].y is at byte 4 in Java and at byte 8");
        assertRefused(
                () -> measure.launch(ONE, device.allocate(WithoutFlag[].class, 1), points, result),
                "lacks the field flag");
        assertRefused(() -> measure.launch(ONE, shapes, points.as(int[].class), result), "argument 2");
        assertRefused(() -> measure.launch(ONE, shapes, points, result.as(int[].class)), "argument 3", "float");
        assertRefused(
                () -> program.kernel("spelled").launch(ONE, device.allocate(Spelled[].class, 1)),
                "Spelled.hidden_value",
                "as far as the binary tells");
        assertArrayEquals(binary, program.binary());
        program.close();
        assertClosed(program::binary, "Program");
    }

    @OnEveryDevice
    void damagedBytesAndThoseOfALaterFormatAreRefused(Device device) {
        byte[] binary = Kernels.common(device).binary();
        assertRefused(() -> device.load(Arrays.copyOf(binary, binary.length - 1)), "damaged", "cut short");
        assertRefused(() -> device.load(Arrays.copyOf(binary, 10)), "damaged");
        byte[] changed = binary.clone();
        changed[binary.length / 2] ^= 1;
        assertRefused(() -> device.load(changed), "damaged");
        binary[8] = 9;
        assertRefused(() -> device.load(binary), "format 9", "later Ferrule");
    }

    @OnEveryDevice(Backend.OPENCL)
    void bytesForAnotherDeviceAreRefusedNamingBoth(Device device) throws Exception {
        byte[] binary = StoredBinaries.read("1/c.bin");
        assertRefused(
                () -> device.load(binary),
                "made for sm_90 and compute_75",
                device.info().name());
    }

    @OnEveryDevice
    void aJavaKernelKeepsItsChecks(Device device, Device other) {
        byte[] binary = Parallel.on(other).compile(InJava.class).binary();
        Kernel advance = device.load(binary).kernel("advance");
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        advance.launch(ONE, values, new Step(3, 10), 1);
        assertArrayEquals(new int[] {1, 132}, values.download());
        assertRefused(() -> advance.launch(ONE, values, 5, 1), "argument 2", "takes a Step");
        advance.launch(ONE, values, new Step(3, 10), 2);
        Throwable failure = assertFails(
                ArrayIndexOutOfBoundsException.class, values::download, "Index 2 out of bounds for length 2");
        assertEquals("advance", failure.getStackTrace()[0].getMethodName());

        InJava.offset = 1.5f;
        try {
            assertRefused(() -> device.load(binary), "another version of", "InJava.advance", "offset");
            assertEquals(1, device.usage().programs());
        } finally {
            InJava.offset = 100;
        }
    }
}
