package org.ferrule.testing;

import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float2;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.error.UnavailableException;
import org.ferrule.parallel.JavaKernel;
import org.ferrule.parallel.Parallel;

/**
 * Uses precompiled kernels as a program on a machine without NVRTC would. The resource folder {@code binaries} has their bytes in
 * each format that there has been. Those files are never made again, and so the kernels here must stay as they are.
 */
public final class StoredBinaries {
    public static final Source SOURCE = Source.of("""
            struct Weights { float2 pair; short rank; };
            struct Job { const float* values; int count; Weights weights; };
            enum class Mode : unsigned char { A };
            __constant__ Weights extra;
            __global__ void __launch_bounds__(64) weigh(Job job, float* result) {
                *result = job.values[job.count - 1] * job.weights.pair.y + job.weights.rank + extra.rank;
            }
            __global__ void kinds(bool a, Mode b, long long c, double d, void* e, const int* const* f, cudaTextureObject_t g) {}
            """);

    private static final Grid ONE = Grid.exactly(1);

    record Weights(Float2 pair, short rank) {}

    record Job(DeviceArray<float[]> values, int count, Weights weights) {}

    record WrongJob(DeviceArray<float[]> values, float count, Weights weights) {}

    enum Sign {
        PLUS,
        MINUS
    }

    /** The class of {@code java.bin}. */
    public static final class InJava {
        private static final int[] TABLE = {10, 20};

        private InJava() {}

        @JavaKernel
        static void pick(Weights[] weights, Sign sign, int index, int[] result) {
            result[0] = (sign == Sign.MINUS ? -1 : 1) * (weights[0].rank + TABLE[index]);
        }
    }

    private StoredBinaries() {}

    public static byte[] read(String name) throws IOException {
        try (InputStream in = StoredBinaries.class.getResourceAsStream("binaries/" + name)) {
            return Objects.requireNonNull(in, name).readAllBytes();
        }
    }

    /** Writes the two files in today's format. */
    public static void write(Path folder, String... architectures) throws IOException {
        Files.write(folder.resolve("c.bin"), SOURCE.precompile(architectures));
        Files.write(folder.resolve("java.bin"), Parallel.precompile(InJava.class, Set.of(), architectures));
    }

    /** Takes "real" or "fake" for the driver, and a folder from {@link #write}. A fake driver runs no kernel. */
    public static void main(String[] args) throws IOException {
        try (Device device = Device.bestOf(Backend.CUDA)) {
            assertFails(UnavailableException.class, () -> device.compile(SOURCE.define("NEW", 1)), "NVRTC");
            boolean isReal = args[0].equals("real");
            checkKernelsInC(device.load(read("1/c.bin")), isReal);
            checkKernelsInJava(device.load(read("1/java.bin")), isReal);
            checkKernelsInC(device.load(Files.readAllBytes(Path.of(args[1], "c.bin"))), isReal);
            checkKernelsInJava(device.load(Files.readAllBytes(Path.of(args[1], "java.bin"))), isReal);
        }
        System.out.println("checked");
    }

    private static void checkKernelsInC(Program program, boolean isReal) {
        Device device = program.device();
        assertEquals(
                List.of(
                        "bool",
                        "unsigned char",
                        "long long",
                        "double",
                        "void*",
                        "int const* const*",
                        "cudaTextureObject_t"),
                program.kernel("kinds").parameters().stream()
                        .map(Kernel.Parameter::type)
                        .toList());
        Kernel weigh = program.kernel("weigh");
        DeviceArray<float[]> values = device.upload(new float[] {1, 2});
        DeviceArray<float[]> result = device.allocate(float[].class, 1);
        Weights weights = new Weights(new Float2(0, 20), (short) 1);
        if (isReal) {
            program.variable("extra", Weights[].class).fill(weights);
            assertRefused(() -> program.variable("extra", float[].class), "extra");
        }
        weigh.launch(ONE, new Job(values, 2, weights), result);
        assertEquals(isReal ? 42 : 0, result.download()[0]);
        assertRefused(() -> weigh.launch(ONE, new WrongJob(values, 2, weights), result), "WrongJob.count is float");
        assertRefused(() -> weigh.launch(ONE, new Job(values, 2, weights), result.as(int[].class)), "argument 2");
    }

    private static void checkKernelsInJava(Program program, boolean isReal) {
        Kernel pick = program.kernel("pick");
        DeviceArray<Weights[]> weights =
                program.device().upload(new Weights[] {new Weights(new Float2(0, 0), (short) 22)});
        DeviceArray<int[]> result = program.device().allocate(int[].class, 1);
        pick.launch(ONE, weights, Sign.MINUS, 1, result);
        assertEquals(isReal ? -42 : 0, result.download()[0]);
        assertRefused(() -> pick.launch(ONE, result, Sign.MINUS, 1, result), "argument 1", "Weights[]");
        if (isReal) {
            pick.launch(ONE, weights, Sign.PLUS, 2, result);
            assertFails(ArrayIndexOutOfBoundsException.class, result::download, "Index 2 out of bounds for length 2");
        }
    }
}
