package org.ferrule;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Ways;

/** What passes for a pointer, besides an array of the very type that it points to. */
class PointerArgumentTest {
    private static final Grid ONE = Grid.exactly(1);

    interface Loose {
        void shift(Grid grid, DeviceArray<?> y, DeviceArray<float[]> bias);
    }

    interface Flat {
        void square(Grid grid, DeviceArray<float[]> z, DeviceArray<float[]> out);
    }

    interface NotFlat {
        @KernelName("mixed")
        void take(Grid grid, DeviceArray<float[]> pairs);
    }

    @OnEveryDevice
    void noneIsANullPointerAndUntypedIsAnyPointer(Device device) {
        Program program = Kernels.compile(
                device, "KERNEL shift(GLOBAL float* y, GLOBAL const float* bias) { y[X] += bias ? bias[X] : 1; }");
        Kernel shift = program.kernel("shift");
        DeviceArray<float[]> y = device.allocate(float[].class, 1);
        DeviceArray<int[]> ten = device.upload(new int[] {Float.floatToIntBits(10)});
        for (Ways way : Ways.values()) {
            way.launch(device, shift, ONE, y, DeviceArray.none());
            way.launch(device, shift, ONE, y, ten.untyped());
        }
        program.bind(Loose.class).shift(ONE, y.as(byte[].class).untyped(), DeviceArray.none());
        assertEquals(34, y.download()[0]);
        assertRefused(() -> shift.launch(ONE, y, null), "argument 2 is null", "DeviceArray.none()");
        assertRefused(() -> shift.launch(ONE, y, ten), "a DeviceArray of int[]", "Pass a DeviceArray of float[]");
        assertRefused(
                () -> shift.launch(ONE, y, ten.as(byte[].class).slice(1, 4).untyped()), "multiple of 4 bytes");
        assertFails(IllegalStateException.class, DeviceArray.none()::download, "null pointer");
    }

    @OnEveryDevice
    void primitivesPassForATypeThatIsMadeOfThemAlone(Device device) {
        Program program = Kernels.compile(device, """
                typedef struct { float re, im; } Complex;
                typedef struct { float real; int whole; } Mixed;
                typedef float Row[4];
                KERNEL square(GLOBAL const Complex* z, GLOBAL float* out) { *out += z->re * z->re + z->im * z->im; }
                KERNEL corner(GLOBAL Row* m) { m[1][3] = 9; }
                KERNEL mixed(GLOBAL Mixed* pairs) {}""");
        DeviceArray<float[]> z = device.upload(new float[] {3, 4});
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        for (Ways way : Ways.values()) {
            way.launch(device, program.kernel("square"), ONE, z, out);
        }
        program.bind(Flat.class).square(ONE, z, out);
        assertEquals(4 * 25, out.download()[0]);
        DeviceArray<float[]> rows = device.allocate(float[].class, 8);
        program.kernel("corner").launch(ONE, rows);
        assertEquals(9, rows.download()[7]);

        assertRefused(() -> program.kernel("corner").launch(ONE, rows.slice(0, 7)), "length (7)", "multiples of 4");
        assertRefused(() -> program.kernel("square").launch(ONE, z.as(int[].class), out), "int[]", "untyped()");
        assertRefused(() -> program.kernel("mixed").launch(ONE, z), "float[]", "Mixed", "a record with its fields");
        assertRefused(() -> program.kernel("mixed").launch(ONE, z.as(int[].class)), "int[]", "Mixed");
        assertRefused(() -> program.bind(NotFlat.class), "float[]", "Mixed");
    }

    @OnEveryDevice
    void booleansPassOnlyForAStructOfSingleBytes(Device device) {
        Program program = Kernels.compile(device, """
                typedef struct { char first, rest[3]; } Flags;
                typedef struct { char first; short second; } Padded;
                KERNEL count(GLOBAL const Flags* flags, GLOBAL int* out) { *out = flags->first + 2 * flags->rest[2]; }
                KERNEL padded(GLOBAL Padded* values) {}""");
        DeviceArray<boolean[]> flags = device.upload(new boolean[] {true, false, false, true});
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        program.kernel("count").launch(ONE, flags, out);
        assertEquals(3, out.download()[0]);
        assertRefused(() -> program.kernel("padded").launch(ONE, flags), "boolean[]", "Padded");
        DeviceArray<short[]> shorts = device.allocate(short[].class, 2);
        assertRefused(() -> program.kernel("count").launch(ONE, shorts, out), "short[]", "Flags");
        assertRefused(() -> program.kernel("padded").launch(ONE, shorts), "short[]", "Padded");
    }

    @OnEveryDevice
    void integersPassForAtomics(Device device) {
        Source source = Source.of("""
                #include <cuda/atomic>
                __global__ void count(cuda::atomic<int, cuda::thread_scope_device>* n) { n->fetch_add(1); }""");
        if (device.info().backend() == OPENCL) {
            assumeTrue(!Drivers.isMesa(device), "Mesa 22.3 has no atomics of OpenCL C 2.0");
            source = Source.of("""
                    kernel void count(volatile global atomic_int* n) {
                        atomic_fetch_add_explicit(n, 1, memory_order_relaxed, memory_scope_work_group);
                    }""").option("-cl-std=CL3.0");
        }
        DeviceArray<int[]> n = device.allocate(int[].class, 1);
        device.compile(source).kernel("count").launch(Grid.exactly(4), n);
        assertEquals(4, n.download()[0]);
    }

    @OnEveryDevice
    void bytesPassForWholeStructs(Device device) {
        Kernel seed = Kernels.compile(device, """
                typedef struct { LONG a; unsigned b[3]; float4 spare; } State;
                KERNEL seed(GLOBAL State* s, GLOBAL int* out) { s[3].a = 5; *out = s[3].a; }""").kernel("seed");
        DeviceArray<byte[]> states = device.allocate(byte[].class, 4 * 48);
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        seed.launch(ONE, states, out);
        assertEquals(List.of(5, (byte) 5), List.of(out.download()[0], states.download()[3 * 48]));
        assertRefused(() -> seed.launch(ONE, states.slice(0, 100), out), "length (100)", "multiples of 48");
        assertRefused(() -> seed.launch(ONE, states.slice(8, 56), out), "multiple of 16 bytes");
    }

    @OnEveryDevice(CUDA)
    void bytesPassForCurandsState(Device device) {
        Kernel seed = device.compile(Source.of("""
                #include <curand_kernel.h>
                __global__ void seed(curandState* s, int* out) { curand_init(1, 0, 0, s); curand(s); *out = 5; }""")).kernel("seed");
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        seed.launch(ONE, device.allocate(byte[].class, 192), out);
        assertEquals(5, out.download()[0]);
    }

    @OnEveryDevice
    void aSliceMayStartAtAnyElement(Device device) {
        Program common = Kernels.common(device);
        DeviceArray<int[]> values = device.allocate(int[].class, 100);
        for (Ways way : Ways.values()) {
            way.launch(device, common.kernel("add"), Grid.exactly(10), values.slice(10, 20), 7);
        }
        common.kernel("copy").launch(Grid.exactly(5), values.slice(17, 22), values.slice(22, 27));
        int[] expected = IntStream.range(0, 100)
                .map(i -> (i >= 10 && i < 20) || (i >= 22 && i < 25) ? 21 : 0)
                .toArray();
        assertArrayEquals(expected, values.download());
        assertEquals(1, device.usage().arrays());
    }

    @OnEveryDevice
    void overlappingSlicesStayTheSameMemory(Device device) {
        Kernel chain = Kernels.compile(
                        device, "KERNEL chain(GLOBAL int* a, GLOBAL int* b) { a[0] = 5; b[1] = b[0] + 1; }")
                .kernel("chain");
        DeviceArray<int[]> values = device.allocate(int[].class, 4);
        chain.launch(ONE, values.slice(1, 2), values.slice(1, 4));
        assertArrayEquals(new int[] {0, 5, 6, 0}, values.download());
        if (device.info().sliceAlignment() > Integer.BYTES) {
            assertRefused(
                    () -> chain.launch(ONE, values.slice(1, 3), values), "arguments 1 and 2 overlap", "an offset");
        }
    }
}
