package org.ferrule;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Optional;
import java.util.stream.IntStream;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class ArgumentTest {
    private static final Grid ONE = Grid.exactly(1);

    @OnEveryDevice
    void scalarsOfEveryWidthArrive(Device device) {
        Kernel store = Kernels.compile(device, """
                KERNEL store(GLOBAL LONG* out, signed char a, unsigned char b, short c, unsigned short d, int e,
                             unsigned int f, LONG g, unsigned LONG h, float i) {
                    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;
                    out[5] = f; out[6] = g; out[7] = h; out[8] = i * 2;
                }""").kernel("store");
        DeviceArray<long[]> out = device.allocate(long[].class, 9);
        store.launch(ONE, out, -5, (byte) -1, (byte) -7, 'x', -9L, -1, -11, 1L << 40, 1.5f);
        assertArrayEquals(new long[] {-5, 255, -7, 'x', -9, 0xffffffffL, -11, 1L << 40, 3}, out.download());
    }

    @OnEveryDevice
    void aKernelCanHaveManyParameters(Device device) {
        String parameters = String.join(
                "", IntStream.range(1, 50).mapToObj(i -> ", int a" + i).toList());
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        Kernels.compile(device, "KERNEL many(GLOBAL int* out" + parameters + ") { *out = a1 + 100 * a49; }")
                .kernel("many")
                .launch(
                        ONE,
                        IntStream.range(0, 50)
                                .<Object>mapToObj(i -> i == 0 ? out : i)
                                .toArray());
        assertArrayEquals(new int[] {4901}, out.download());
    }

    @OnEveryDevice
    void aFloatPassesForADouble(Device device) {
        assumeTrue(device.info().supportsDouble(), "the device has no double");
        DeviceArray<double[]> out = device.allocate(double[].class, 2);
        Kernels.compile(device, "KERNEL store(GLOBAL double* out, double a, double b) { out[0] = a; out[1] = b; }")
                .kernel("store")
                .launch(ONE, out, 0.1f, 0.1);
        assertArrayEquals(new double[] {0.1f, 0.1}, out.download());
    }

    @OnEveryDevice
    void mismatchesNameKernelParameterAndBothTypes(Device device) {
        Kernel scale = Kernels.common(device).kernel("scale");
        DeviceArray<float[]> x = device.upload(new float[] {1});
        DeviceArray<int[]> ints = device.upload(new int[] {1});
        assertRefused(
                () -> scale.launch(ONE, 2.0, x, x, 1),
                device.info().backend() == Backend.CUDA
                        ? "scale(float, const float*, float*, int): argument 1 is the double 2.0, but parameter 1 is a float. Write 2.0f."
                        : "scale(float factor, global const float* x, global float* y, int n): argument 1 is the double 2.0, but factor is a float. Write 2.0f.");
        assertRefused(() -> scale.launch(ONE, 2, x, x, 1), "the int 2", "a float");
        assertRefused(() -> scale.launch(ONE, 2f, x, x, 1L << 40), "argument 4 is the long 1099511627776", "an int");
        assertRefused(() -> scale.launch(ONE, 2f, x, x, 1f), "the float 1.0", "an int");
        assertRefused(() -> scale.launch(ONE, 2f, x, x, true), "the boolean true");
        assertRefused(
                () -> scale.launch(ONE, 2f, new float[1], x, 1), "a Java float[]", "Pass a DeviceArray of float[]");
        assertRefused(() -> scale.launch(ONE, 2f, x, ints, 1), "argument 3 is a DeviceArray of int[]", "float*");
        assertRefused(() -> scale.launch(ONE, 2f, x, 4096L, 1), "the long 4096", "float*");
        assertRefused(() -> scale.launch(ONE, 2f, null, x, 1), "argument 2 is null");
        assertRefused(() -> scale.launch(ONE, x, x, x, 1), "argument 1 is a DeviceArray");
        assertRefused(() -> scale.launch(ONE, 2f, x, x), "takes 4 arguments, but got 3");
        assertRefused(() -> scale.launch(ONE, 2f, x, x, 1, 1), "takes 4 arguments, but got 5");
        assertRefused(() -> scale.launch(ONE, (Object[]) null), "but got 1");
        assertArrayEquals(new float[] {1}, x.download());
    }

    @OnEveryDevice
    void typedefsAreCheckedAsWhatTheyStandFor(Device device) {
        Program program = Kernels.compile(device, """
                typedef float real;
                typedef unsigned short count;
                typedef struct { int a, b; } Pair;
                typedef enum { OFF, ON } Mode;
                KERNEL store(GLOBAL real* out, real value, count times, Mode mode) { *out = value * times + mode; }
                KERNEL pairs(GLOBAL Pair* pairs) {}
                KERNEL pair(Pair pair) {}
                """);
        Kernel store = program.kernel("store");
        DeviceArray<float[]> out = device.allocate(float[].class, 2);
        store.launch(ONE, out, 1.5f, 4, 1);
        assertEquals(7f, out.download()[0]);
        assertRefused(() -> store.launch(ONE, out, 1.5, 4, 1), "the double 1.5");
        assertRefused(() -> store.launch(ONE, out, 1.5f, 65_536, 1), "does not fit");
        assertRefused(() -> store.launch(ONE, out.as(int[].class), 1.5f, 4, 1), "int[]");
        assertRefused(() -> program.kernel("pairs").launch(ONE, out), "Pair*");
        assertRefused(() -> program.kernel("pair").launch(ONE, 1L), "Pair");
    }

    @OnEveryDevice
    void arraysPassForVectorsUnsignedAndVoid(Device device) {
        Program program = Kernels.compile(device, """
                KERNEL gather(GLOBAL const float4* a, GLOBAL const void* b, GLOBAL unsigned int* out) {
                    *out = a[1].w + *(GLOBAL const short*) b;
                }
                KERNEL threes(GLOBAL float3* a) {}
                """);
        DeviceArray<float[]> floats = device.upload(new float[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
        DeviceArray<short[]> any = device.upload(new short[] {100});
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        program.kernel("gather").launch(ONE, floats, any, out);
        assertArrayEquals(new int[] {107}, out.download());
        assertRefused(
                () -> program.kernel("gather").launch(ONE, floats.slice(0, 7), any, out), "(7)", "multiples of 4");
        assertRefused(
                () -> program.kernel("gather").launch(ONE, floats.slice(2, 10), any, out), "(2)", "multiples of 4");
        assertRefused(() -> program.kernel("threes").launch(ONE, floats), "float3*", "Vectors of 3");
    }

    @OnEveryDevice(Backend.OPENCL)
    void shortsPassForHalf(Device device) {
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        Kernels.compile(
                        device,
                        "kernel void widen(global const half* in, global float* out) { *out = vload_half(0, in); }")
                .kernel("widen")
                .launch(ONE, device.upload(new short[] {0x3e00}), out);
        assertArrayEquals(new float[] {1.5f}, out.download());
    }

    @OnEveryDevice(Backend.CUDA)
    void booleansPassForBool(Device device) {
        DeviceArray<boolean[]> flags = device.upload(new boolean[] {false, true});
        Kernels.compile(device, "KERNEL flip(bool* flags, bool on) { flags[X] ^= on; }")
                .kernel("flip")
                .launch(Grid.exactly(2), flags, true);
        assertArrayEquals(new boolean[] {true, false}, flags.download());
    }

    @OnEveryDevice
    void aKernelSeesASliceFromItsStart(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        int step = Math.max(1, device.info().sliceAlignment() / Integer.BYTES);
        DeviceArray<int[]> array = device.allocate(int[].class, 4L * step);
        add.launch(Grid.exactly(step), array.slice(step, 4L * step).slice(step, 2L * step), 5);
        add.launch(Grid.exactly(step), array.slice(0, step), 5);
        assertArrayEquals(
                IntStream.range(0, 4 * step).map(i -> i / step % 2 == 0 ? 5 : 0).toArray(), array.download());
    }

    @OnEveryDevice
    void whatDiffersFromTheLaunchBeforeIsCheckedAgain(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> a = device.allocate(int[].class, 2);
        DeviceArray<int[]> b = device.allocate(int[].class, 2);
        Grid one = Grid.exactly(1);
        add.launch(one, a, 1L);
        add.launch(one, a, 10L);
        assertRefused(() -> add.launch(one, b, 1L << 40), "does not fit");
        add.launch(one, a, 100L);
        add.launch(Grid.exactly(2), b, 100L);
        assertRefused(() -> add.launch(one, b.as(float[].class), 100L), "float[]");
        assertRefused(() -> add.launch(one.inGroupsOf(1 << 20), b, 100L), "groups of");
        add.launch(one, b, 1000);
        assertArrayEquals(new int[] {111, 0}, a.download());
        assertArrayEquals(new int[] {1100, 100}, b.download());
        // The first download has waited for the launches so far, and the second must wait for this one.
        add.launch(one, b, 1000);
        assertEquals(2100, b.download()[0]);
    }

    @OnEveryDevice
    void anArrayThatReplacesAClosedOneIsTheOneThatIsUsed(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        for (int i = 0; i < 300; i++) {
            try (DeviceArray<int[]> array = device.allocate(int[].class, 1 + i % 270)) {
                add.launch(ONE, array, 3);
                assertEquals(3, array.download()[0]);
            }
        }
    }

    @OnEveryDevice
    void oneCallGivesLocalMemoryOnBothBackEnds(Device device) {
        Kernel reverse = device.compile(Source.of(device.info().backend() == Backend.CUDA ? """
                __global__ void reverse(int* a, int last) {
                    extern __shared__ int scratch[];
                    scratch[last - threadIdx.x] = a[threadIdx.x];
                    __syncthreads();
                    a[threadIdx.x] = scratch[last - (blockDim.x - 1 - threadIdx.x)];
                }""" : """
                kernel void reverse(global int* a, local int* scratch, int last) {
                    int i = get_local_id(0);
                    scratch[last - i] = a[i];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    a[i] = scratch[last - (get_local_size(0) - 1 - i)];
                }"""))
                .kernel("reverse");
        Grid grid = Grid.ofGroups(1).inGroupsOf(4);
        DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3, 4});
        // Nearly all there is, which on CUDA is more than a kernel gets without opting in.
        long length = device.info().localMemory() / Integer.BYTES - 256;
        reverse.launch(grid, array, LocalMemory.of(int[].class, length), length - 1);
        assertArrayEquals(new int[] {4, 3, 2, 1}, array.download());
        LocalMemory tooMuch = LocalMemory.of(int[].class, length + 257);
        assertRefused(() -> reverse.launch(grid, array, tooMuch, 3), 4 * (length + 257) + " bytes", "has room for");
    }

    @OnEveryDevice
    void parametersTellWhatTheCompilerKnows(Device device) {
        Kernel.Parameter x = Kernels.common(device).kernel("scale").parameters().get(1);
        boolean isCuda = device.info().backend() == Backend.CUDA;
        assertEquals(isCuda ? Optional.empty() : Optional.of("x"), x.name());
        assertEquals(isCuda ? "const float*" : "global const float*", x.type());
    }

    @OnEveryDevice
    void fourThreadsLaunchOneKernelWithTheirOwnArguments(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        Threads.run(4, index -> {
            DeviceArray<int[]> sum = device.allocate(int[].class, 1);
            for (int i = 0; i < 3000; i++) {
                add.launch(ONE, sum, index + 1);
            }
            assertArrayEquals(new int[] {3000 * (index + 1)}, sum.download());
        });
    }
}
