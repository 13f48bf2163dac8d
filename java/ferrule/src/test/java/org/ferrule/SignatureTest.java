package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.ferrule.opencl.CLDeviceInfo;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.OnEveryDevice;

class SignatureTest {
    private static final Grid ONE = Grid.exactly(1);

    @OnEveryDevice(Backend.OPENCL)
    void openClParametersTellTheirQualifiers(Device device) {
        List<Kernel.Parameter> all = device.compile(Source.of("""
                kernel void k(global const float* restrict a, local volatile int* b, constant int* c, float4 d,
                              read_only image2d_t e, write_only image2d_t f) {}""")).kernel("k").parameters();
        assertEquals(
                "abcdef",
                String.join("", all.stream().map(it -> it.name().orElseThrow()).toList()));
        assertEquals(
                "[GLOBAL, LOCAL, CONSTANT, PRIVATE, GLOBAL, GLOBAL]",
                all.stream().map(Kernel.Parameter::addressSpace).toList().toString());
        assertEquals(List.of(true, true, false), qualifiers(all.get(0)));
        assertEquals(List.of(false, false, true), qualifiers(all.get(1)));
        assertEquals("float4", all.get(3).type());
        assertEquals(Optional.empty(), all.get(0).access());
        assertEquals(Optional.of(Access.READ_ONLY), all.get(4).access());
        assertEquals(Optional.of(Access.WRITE_ONLY), all.get(5).access());
    }

    @OnEveryDevice(Backend.OPENCL)
    void aRequiredGroupSizeIsTheDefaultAndTheOnlyOne(Device device) {
        Program program = device.compile(Source.of("""
                __attribute__((reqd_work_group_size(4, 2, 1)))
                kernel void fixed(global int* out) { *out = 10 * get_local_size(0) + get_local_size(1); }
                __attribute__((work_group_size_hint(8, 1, 1))) __attribute__((vec_type_hint(float4)))
                kernel void hinted(global int* out) {
                    local int held[64];
                    held[get_local_id(0)] = *out;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    *out = held[*out];
                }"""));
        Kernel fixed = program.kernel("fixed");
        assertEquals(Optional.of(List.of(4, 2, 1)), fixed.attributes().requiredGroupSize());
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        fixed.launch(Grid.covering(5, 5), out);
        assertArrayEquals(new int[] {42}, out.download());
        assertRefused(() -> fixed.launch(Grid.covering(8, 8).inGroupsOf(2, 2), out), "fixed(", "4");
        KernelAttributes hinted = program.kernel("hinted").attributes();
        assertEquals(Optional.empty(), hinted.requiredGroupSize());
        assertEquals(Optional.of(List.of(8, 1, 1)), hinted.groupSizeHint());
        assertEquals(Optional.of("float4"), hinted.vectorTypeHint());
        // PoCL 5.0 does not count what a kernel declares.
        assertTrue(hinted.localMemory() >= 256 || device.info().kind() == DeviceInfo.Kind.CPU);
    }

    @OnEveryDevice(Backend.OPENCL)
    void constantMemoryMustFit(Device device) {
        Kernel first = device.compile(Source.of("kernel void first(constant int* in, global int* out) { *out = *in; }"))
                .kernel("first");
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        first.launch(ONE, device.upload(new int[] {9}), out);
        assertArrayEquals(new int[] {9}, out.download());
        long tooMany = Drivers.ask(device, CLDeviceInfo.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) + Integer.BYTES;
        assumeTrue(tooMany < device.info().maxAllocation(), "every array fits into this device's constant memory");
        DeviceArray<int[]> large = device.allocateUninitialized(int[].class, tooMany / Integer.BYTES);
        assertRefused(() -> first.launch(ONE, large, out), "argument 1 has " + tooMany + " bytes", "constant memory");
    }

    @OnEveryDevice(Backend.CUDA)
    void cudaKernelsTellTheirBoundsAndNeeds(Device device) {
        Kernel kernel = device.compile(Source.of("""
                __global__ void __launch_bounds__(64, 2) bounded(const float* in, volatile int* out, int n) {
                    __shared__ int held[64];
                    held[threadIdx.x] = blockDim.x;
                    __syncthreads();
                    *out = held[n];
                }""")).kernel("bounded");
        assertEquals(OptionalInt.of(64), kernel.attributes().maxThreadsPerBlock());
        assertEquals(OptionalInt.of(2), kernel.attributes().minBlocksPerMultiprocessor());
        assertTrue(kernel.attributes().registers().orElseThrow() > 0);
        assertEquals(256, kernel.attributes().localMemory());
        assertEquals(List.of(true, false, false), qualifiers(kernel.parameters().get(0)));
        assertEquals(List.of(false, false, true), qualifiers(kernel.parameters().get(1)));
        assertEquals(AddressSpace.PRIVATE, kernel.parameters().get(2).addressSpace());
        DeviceArray<float[]> in = device.allocate(float[].class, 1);
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        kernel.launch(Grid.covering(1000), in, out, 0);
        assertArrayEquals(new int[] {64}, out.download());
        assertRefused(() -> kernel.launch(Grid.covering(1000).inGroupsOf(128), in, out, 0), "128", "64");
    }

    @OnEveryDevice(Backend.CUDA)
    void variablesAreArraysInTheOrderOfWork(Device device) {
        record Gain(float factor, int offset) {}
        record Other(int factor, int offset) {}
        Program program = device.compile(Source.of("""
                __constant__ float weights[3];
                namespace state { __constant__ Gain gain; __device__ int total = 5; }
                __global__ void add() { state::total += weights[2] * state::gain.factor + state::gain.offset; }""").declare(Gain.class));
        CommandQueue other = device.newQueue();
        program.variable("weights", float[].class).upload(new float[] {1, 2, 3});
        program.variable("state::gain", Gain[].class).upload(new Gain[] {new Gain(10, 7)});
        program.kernel("add").launch(other, ONE);
        DeviceArray<int[]> total = program.variable("state::total", int[].class);
        assertArrayEquals(new int[] {42}, total.download());
        total.fill(0);
        program.kernel("add").launch(other, ONE);
        assertArrayEquals(new int[] {37}, total.download());
        assertRefused(() -> program.variable("weights", int[].class), "int in Java and float");
        assertRefused(() -> program.variable("state::gain", Other[].class), "Other.factor");
        assertRefused(() -> program.variable("weight", float[].class), "weight", "weights");
        program.close();
        assertClosed(total::download, "DeviceArray");
    }

    @OnEveryDevice(Backend.OPENCL)
    void openClHasNoVariablesByName(Device device) {
        Program program = device.compile(Source.of("constant int one = 1; kernel void k() {}"));
        assertRefused(() -> program.variable("one", int[].class), "OpenCL");
    }

    private static List<Boolean> qualifiers(Kernel.Parameter parameter) {
        return List.of(parameter.isConst(), parameter.isRestrict(), parameter.isVolatile());
    }
}
