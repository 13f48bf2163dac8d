package org.ferrule;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Ways;
import org.junit.jupiter.api.Test;

/** Values, images and grids that only some kernels have. */
class UnusualKernelTest {
    private static final Grid ONE = Grid.exactly(1);

    record Ramp(float initial, float final_) {}

    interface Wide {
        void trace(Grid grid, float[] matrix, DeviceArray<float[]> out);
    }

    @OnEveryDevice(CUDA)
    void narrowFloatsPassByPointerAndByValue(Device device) {
        Program program = device.compile(Source.of("""
                #include <cuda_bf16.h>
                #include <cuda_fp8.h>
                template <class T> __global__ void widen(const T* x, T y, float* out) { *out = (float) *x + (float) y; }
                __global__ void pair(const __nv_bfloat162* x, float* out) { *out = x->y; }""")
                .instantiate("widen<__nv_bfloat16>")
                .instantiate("widen<__half>")
                .instantiate("widen<__nv_fp8_e4m3>"));
        DeviceArray<short[]> brain = device.upload(new short[] {0x3fc0, 0x4000});
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        List<List<Object>> calls = List.of(
                List.of("__nv_bfloat16", brain, (short) 0x3fc0),
                List.of("__nv_bfloat16", brain, 1.501f),
                List.of("__half", device.upload(new short[] {0x3e00}), 1.5f),
                List.of("__nv_fp8_e4m3", device.upload(new byte[] {0x3c}), (byte) 0x3c));
        for (List<Object> call : calls) {
            for (Ways way : Ways.values()) {
                out.fill(0f);
                way.launch(device, program.kernel("widen<" + call.get(0) + ">"), ONE, call.get(1), call.get(2), out);
                assertEquals(3, out.download()[0], call::toString);
            }
        }
        program.kernel("pair").launch(ONE, brain, out);
        assertEquals(2, out.download()[0]);
        assertRefused(() -> program.kernel("widen<__half>").launch(ONE, brain, 1, out), "the int 1", "Pass a float");
    }

    @Test
    void aBFloat16IsTheNearestAndOfTwoTheEven() {
        assertArrayEquals(
                new short[] {0x3fc0, 0x3f80, 0x3f82, 0x3f81, (short) 0x8000, 0x7f80},
                BFloat16.of(new float[] {1.5f, 0x1.01p0f, 0x1.03p0f, 0x1.0101p0f, -0f, Float.MAX_VALUE}));
        assertTrue(Float.isNaN(BFloat16.toFloat(BFloat16.of(Float.intBitsToFloat(0x7f800001)))));
        assertArrayEquals(new float[] {-2, 1.5f}, BFloat16.toFloats(new short[] {(short) 0xc000, 0x3fc0}));
    }

    @OnEveryDevice(OPENCL)
    void aJavaArrayIsAWideVector(Device device) {
        Program program = device.compile(
                Source.of("kernel void trace(float16 m, global float* out) { *out += m.s0 + m.s5 + m.sa + m.sf; }"));
        float[] matrix = new float[16];
        Arrays.fill(matrix, 1);
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        for (Ways way : Ways.values()) {
            way.launch(device, program.kernel("trace"), ONE, matrix, out);
        }
        matrix[15] = 100;
        program.bind(Wide.class).trace(ONE, matrix, out);
        assertEquals(3 * 4 + 103, out.download()[0]);
        for (Object wrong : List.of(new float[8], new float[1000], new int[16])) {
            assertRefused(() -> program.kernel("trace").launch(ONE, wrong, out), "Pass a float[] of length 16");
        }
    }

    @OnEveryDevice
    void aComponentPairsWithAFieldThatIsAKeywordOfJava(Device device) {
        Program program = Kernels.compile(device, """
                typedef struct { float initial; float final; } Ramp;
                typedef struct { float final; float final_; } Both;
                KERNEL rise(Ramp r, GLOBAL float* out) { *out = r.final - r.initial; }
                KERNEL both(Both b, GLOBAL float* out) { *out = b.final_; }""");
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        program.kernel("rise").launch(ONE, new Ramp(1, 3), out);
        assertEquals(2, out.download()[0]);
        record First(float final_) {}
        assertRefused(() -> program.kernel("both").launch(ONE, new First(1), out), "final");
    }

    @OnEveryDevice
    void imagesComeAsRowsAndAsArrays(Device device) {
        Kernel read = device.compile(Source.of(device.info().backend() == CUDA ? """
                __global__ void read(cudaSurfaceObject_t row, cudaSurfaceObject_t layers, float* out) {
                    *out = surf1Dread<float4>(row, 2 * 16).x + surf2DLayeredread<float4>(layers, 16, 0, 1).x;
                }""" : """
                kernel void read(read_only image1d_t row, read_only image2d_array_t layers, global float* out) {
                    *out = read_imagef(row, 2).x + read_imagef(layers, (int4) (1, 0, 1, 0)).x;
                }"""))
                .kernel("read");
        DeviceImage<float[]> row = device.allocateImage(ImageFormat.floats(4), 3);
        DeviceImage<float[]> layers = device.allocateImageArray(ImageFormat.floats(4), 2, 1, 2);
        float[] pixels = new float[16];
        IntStream.range(0, 16).forEach(i -> pixels[i] = i);
        row.upload(Arrays.copyOf(pixels, 12));
        layers.upload(pixels);
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        read.launch(ONE, row, layers, out);
        assertEquals(8 + 12, out.download()[0]);
        assertArrayEquals(pixels, layers.download());
        if (device.info().backend() == OPENCL) {
            assertRefused(() -> read.launch(ONE, layers, layers, out), "a DeviceImage with layers", "image1d_t");
        }
    }

    @OnEveryDevice
    void aTallGridRuns(Device device) {
        int rows = 3_000_000;
        DeviceArray<byte[]> marks = device.allocate(byte[].class, rows);
        Kernels.compile(device, "KERNEL column(GLOBAL char* x, int rows) { if (X == 0 && Y < rows) x[Y] = 1; }")
                .kernel("column")
                .launch(Grid.covering(1, rows), marks, rows);
        byte[] ones = new byte[rows];
        Arrays.fill(ones, (byte) 1);
        assertArrayEquals(ones, marks.download());
    }

    @OnEveryDevice(CUDA)
    void aCooperativeGridMeetsAsAWhole(Device device) {
        Kernel steps = device.compile(Source.of("""
                #include <cooperative_groups.h>
                __global__ void steps(int* x) {
                    if (threadIdx.x == 0) atomicAdd(x, 1);
                    cooperative_groups::this_grid().sync();
                    if (blockIdx.x == 0 && threadIdx.x == 0) x[1] = x[0];
                }""")).kernel("steps");
        for (Ways way : Ways.values()) {
            DeviceArray<int[]> x = device.allocate(int[].class, 2);
            way.launch(device, steps, Grid.ofGroups(4).cooperative(), x);
            assertEquals(4, x.download()[1]);
            assertRefused(
                    () -> way.launch(device, steps, Grid.ofGroups(1 << 20).cooperative(), x),
                    "1048576 groups",
                    "room for");
        }
    }

    @OnEveryDevice(OPENCL)
    void openClRefusesACooperativeGrid(Device device) {
        Grid grid = Grid.ofGroups(2).cooperative().inGroupsOf(1);
        assertEquals("Grid.ofGroups(2).inGroupsOf(1).cooperative()", grid.toString());
        DeviceArray<int[]> x = device.allocate(int[].class, 2);
        assertRefused(() -> Kernels.common(device).kernel("add").launch(grid, x, 1), "no cooperative launches");
    }

    @OnEveryDevice(CUDA)
    void aKernelLaunchesAKernel(Device device) {
        Source source = Source.of("""
                __global__ void child(int* x) { *x = 8; }
                __global__ void parent(int* x) { child<<<1, 1>>>(x); }""");
        DeviceArray<int[]> x = device.allocate(int[].class, 1);
        device.compile(source.option("-rdc=true")).kernel("parent").launch(ONE, x);
        assertEquals(8, x.download()[0]);
    }

    @OnEveryDevice(CUDA)
    void aGridIsRoundedUpToWholeClusters(Device device) {
        Program program = device.compile(Source.of("""
                #if __CUDA_ARCH__ >= 900
                __global__ void __cluster_dims__(2, 1, 1) groups(int* out) { *out = gridDim.x; }
                #endif"""));
        assumeTrue(!program.kernelNames().isEmpty(), "clusters need compute capability 9.0");
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        for (Ways way : Ways.values()) {
            out.fill(0);
            way.launch(device, program.kernel("groups"), Grid.covering(100), out);
            assertEquals(2, out.download()[0]);
        }
        assertRefused(() -> program.kernel("groups").launch(Grid.ofGroups(3), out), "clusters have 2");
    }
}
