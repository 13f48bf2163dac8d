package org.ferrule;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Ways;

/** Arrays within lists and records, which a CUDA kernel gets as pointers. */
class NestedArrayTest {
    private static final Grid ONE = Grid.exactly(1);
    private static final String TEXT = """
            struct View { const float* data; int n; };
            __global__ void rows(float** rows, int n, float* out) { *out += rows[n][1]++; }
            __global__ void view(View v, float* out) { *out += v.data ? v.data[v.n - 1] : -1; }
            __global__ void points(const float2* const* rows, float* out) { *out = rows[0][0].y; }""";

    record View(DeviceArray<?> data, int n) {}

    record Typed(DeviceArray<float[]> data, int n) {}

    interface Bound {
        void rows(Grid grid, List<DeviceArray<float[]>> rows, int n, DeviceArray<float[]> out);

        void view(Grid grid, View view, DeviceArray<float[]> out);
    }

    @OnEveryDevice(CUDA)
    void aListIsATableOfPointers(Device device) {
        Program program = device.compile(Source.of(TEXT));
        DeviceArray<float[]> row = device.upload(new float[] {1, 2});
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        List<DeviceArray<float[]>> rows = new ArrayList<>(Collections.nCopies(99, DeviceArray.none()));
        rows.add(row);
        for (Ways way : Ways.values()) {
            way.launch(device, program.kernel("rows"), ONE, rows, 99, out);
        }
        program.bind(Bound.class).rows(ONE, List.of(row), 0, out);
        program.kernel("rows").prepare(ONE, rows, 0, out).set(1, 99).launch(device.newQueue());
        assertArrayEquals(new float[] {1, 7}, row.download());
        assertEquals(2 + 3 + 4 + 5 + 6, out.download()[0]);
        assertEquals(2, device.usage().arrays());
        program.kernel("points").launch(ONE, List.of(row.as(Float2[].class)), out);
        assertEquals(7, out.download()[0]);
    }

    @OnEveryDevice(CUDA)
    void aRecordsArrayIsAPointerAndStandsInTheOrder(Device device) {
        Program program = device.compile(Source.of(TEXT));
        DeviceArray<float[]> data = device.allocate(float[].class, 2);
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        DeviceArray<int[]> two = device.upload(new int[] {Float.floatToIntBits(2)});
        Kernels.slowCopy(
                Kernels.common(device),
                device.newQueue(),
                two,
                data.as(int[].class).slice(1, 2));
        for (Ways way : Ways.values()) {
            way.launch(device, program.kernel("view"), ONE, new View(data, 2), out);
        }
        program.bind(Bound.class).view(ONE, new View(DeviceArray.none(), 0), out);
        assertEquals(5, out.download()[0]);

        Source declared =
                Source.of("__global__ void k(Typed t) { t.data[t.n] = 8; }").declare(Typed.class);
        device.compile(declared).kernel("k").launch(ONE, new Typed(data, 0));
        assertEquals(8, data.download()[0]);
    }

    @OnEveryDevice(CUDA)
    void eachArrayWithinIsChecked(Device device) {
        Program program = device.compile(Source.of(TEXT));
        Kernel rows = program.kernel("rows");
        DeviceArray<float[]> out = device.allocate(float[].class, 2);
        DeviceArray<int[]> ints = device.allocate(int[].class, 2);
        assertRefused(
                () -> rows.launch(ONE, List.of(out, ints), 0, out),
                "argument 1 holds a DeviceArray of int[]",
                "float*");
        assertRefused(() -> rows.launch(ONE, Arrays.asList(out, null), 0, out), "argument 1 holds null", "none()");
        assertRefused(() -> rows.launch(ONE, List.of(out), 0.5, out), "argument 2 is the double 0.5");
        assertRefused(() -> rows.launch(ONE, out, 0, out), "Pass a List of DeviceArrays");
        assertRefused(() -> program.kernel("view").launch(ONE, new View(ints, 1), out), "int[]", "View.data");
        assertRefused(() -> program.kernel("points").launch(ONE, List.of(ints.as(Int2[].class)), out), "holds", "Int2");

        DeviceArray<float[]> row = device.allocate(float[].class, 2);
        PreparedLaunch prepared = rows.prepare(ONE, List.of(row), 0, out);
        row.close();
        assertClosed(prepared::launch, "DeviceArray float[2]");
        assertClosed(() -> rows.launch(ONE, List.of(out, row), 0, out), "DeviceArray float[2]");
    }

    @OnEveryDevice
    void whereNoPointerCanGoTheyAreRefused(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> ints = device.allocate(int[].class, 1);
        assertRefused(() -> add.launch(ONE, List.of(ints), 1), "argument 1 is a List", "Pass a DeviceArray of int[]");
        assertRefused(() -> add.launch(ONE, ints, new View(ints, 1)), "argument 2 is a View");
        assertRefused(() -> device.allocate(View[].class, 1), "View has a DeviceArray", "by value");
    }
}
