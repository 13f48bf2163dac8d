package org.ferrule;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.ferrule.error.CompileException;
import org.ferrule.parallel.Parallel;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceTest {
    @OnEveryDevice
    void aResourceIsChosenByBackEndAndIncludesItsNeighbours(Device device) {
        assertEquals(42, answer(device, Source.resource(SourceTest.class, "kernels/answer")));
        assertEquals(42, answer(device, Source.resource(SourceTest.class, "/org/ferrule/kernels/answer")));
        assertEquals(
                7,
                answer(
                        device,
                        Source.resource(SourceTest.class, "kernels/answer")
                                .header("shared/answer.h", "#define ANSWER 7")));
        String other = device.info().backend() == Backend.CUDA ? "kernels/answer.cl" : "kernels/answer.cu";
        assertRefused(
                () -> device.compile(Source.resource(SourceTest.class, other)),
                device.info().id(),
                other);
    }

    @Test
    void whatIsMissingIsNamedAtOnce(@TempDir Path folder) {
        assertRefused(() -> Source.resource(SourceTest.class, "nothing"), "nothing", "org.ferrule.SourceTest");
        assertRefused(
                () -> Source.file(folder.resolve("nothing.cl")),
                folder.resolve("nothing.cl").toString());
    }

    @OnEveryDevice
    void aFileMeansTheSameHoweverItWasSaved(Device device, @TempDir Path temporary) throws IOException {
        Path folder = Files.createDirectory(temporary.resolve("a b"));
        Files.writeString(folder.resolve("once.h"), "#pragma once\nenum { ANSWER = 42 };");
        String text = "#include \"once.h\" // café\n#include \"./once.h\"\n"
                + (device.info().backend() == Backend.CUDA ? "__global__ void answer(" : "kernel void answer(global ")
                + "int* out) { *out = \\\n ANSWER; }";
        for (byte[] saved : List.of(
                ("\uFEFF" + text + " // \uD83D\uDE00").getBytes(StandardCharsets.UTF_8),
                ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE),
                text.getBytes(StandardCharsets.UTF_16),
                text.replace('\n', '\r').getBytes(StandardCharsets.ISO_8859_1))) {
            assertEquals(42, answer(device, Source.file(Files.write(folder.resolve("answer.txt"), saved))));
        }
    }

    @OnEveryDevice
    void definedValuesArriveExactly(Device device) {
        Source source = Kernels.source("""
                KERNEL values(GLOBAL TYPE* reals, GLOBAL LONG* integers) {
                    reals[0] = 1 -GAIN; reals[1] = MISSING; reals[2] = LOWEST; reals[3] = sizeof(GAIN);
                    integers[0] = LEAST; integers[1] = sizeof(LEAST_INT); integers[2] = ON;
                }""")
                .define("TYPE", "int")
                .define("TYPE", "float")
                .define("GAIN", -0.1f)
                .define("MISSING", Float.NaN)
                .define("LOWEST", Float.NEGATIVE_INFINITY)
                .define("LEAST", Long.MIN_VALUE)
                .define("LEAST_INT", Integer.MIN_VALUE)
                .define("ON", true);
        DeviceArray<float[]> reals = device.allocate(float[].class, 4);
        DeviceArray<long[]> integers = device.allocate(long[].class, 3);
        device.compile(source).kernel("values").launch(Grid.exactly(1), reals, integers);
        assertArrayEquals(new float[] {1 + 0.1f, Float.NaN, Float.NEGATIVE_INFINITY, 4}, reals.download());
        assertArrayEquals(new long[] {Long.MIN_VALUE, 4, 1}, integers.download());
    }

    @Test
    void aDefineCannotSmuggleInMoreSource() {
        assertRefused(() -> Source.of("").define("A -DB", 1), "A -DB");
        assertRefused(() -> Source.of("").define("A", "1\n#define B"), "one line");
        assertRefused(() -> Source.of("").define("A", List.of()), "a primitive or a string");
    }

    @OnEveryDevice
    void optionsReachTheCompilerAndLeaveTheOriginalAlone(Device device) {
        Source source = Kernels.source("KERNEL answer(GLOBAL int* out) { *out = ANSWER; }");
        assertEquals(5, answer(device, source.option("-DANSWER=5")));
        assertFails(CompileException.class, () -> device.compile(source), "ANSWER");
        assertFails(CompileException.class, () -> device.compile(source.option("--no-such-option")), "no-such-option");
    }

    @OnEveryDevice
    void anErrorNamesTheUsersOwnFileAndLine(Device device) {
        Source source =
                Kernels.source("\nKERNEL broken() { oops; }").define("A", 1).define("B", 2);
        String log = assertFails(CompileException.class, () -> device.compile(source), "does not compile", "oops")
                .log();
        assertContains(log, device.info().backend() == Backend.CUDA ? "source.cu(3)" : "source.cl:3:");
        assertRefused(() -> device.compile(Source.of("\n\0")), "NUL", "line 2");
    }

    @OnEveryDevice
    void declarationsLeaveAnErrorAtItsLineAndTheLineIsShown(Device device) {
        record Pair(int first, Float2 second) {}
        Source source = Kernels.source("\nKERNEL broken(Pair pair) { pair.first = 1 +; }")
                .declare(Pair.class)
                .define("A", 1);
        String log = assertFails(CompileException.class, () -> device.compile(source))
                .log();
        assertContains(
                log, device.info().backend() == Backend.CUDA ? "source.cu(3)" : "source.cl:3:", "pair.first = 1 +;");
    }

    @OnEveryDevice
    void spacesAndQuotesStayWithinTheirOption(Device device, @TempDir Path temporary) throws IOException {
        Path folder = Files.createDirectory(temporary.resolve("it's -DLEAK here"));
        Files.writeString(folder.resolve("far.h"), "#define FAR 30");
        Source source =
                Kernels.source("""
                #include <far.h>
                #ifdef LEAK
                #error text became an option
                #endif
                KERNEL answer(GLOBAL int* out) { *out = FAR + SUM + sizeof(TEXT); }""").option("-I" + folder).option("-DSUM=1 + 2").define("TEXT", "\"a -DLEAK\"");
        assertEquals(42, answer(device, source));
    }

    @OnEveryDevice
    void aMissingHeaderIsNamed(Device device) {
        assertFails(
                CompileException.class,
                () -> Kernels.compile(device, "#include <absent.h>"),
                "absent.h",
                "Source.header");
    }

    @OnEveryDevice(Backend.CUDA)
    void cudasOwnHeadersAreFound(Device device) {
        String text =
                "#include <cuda_fp16.h>\n__global__ void answer(int* out) { *out = __half2int_rn(__float2half(42)); }";
        assertEquals(42, answer(device, Source.of(text)));
    }

    @OnEveryDevice
    void aHugeSourceCompilesOnASmallStack(Device device) throws Exception {
        String line = "/* " + "-".repeat(57) + " */\n";
        String text = line.repeat((16 << 20) / line.length()) + "KERNEL answer(GLOBAL int* out) { *out = 0"
                + " + 1".repeat(2000) + "; }";
        FutureTask<Integer> task = new FutureTask<>(() -> answer(device, Kernels.source(text)));
        new Thread(null, task, "small", 256 << 10).start();
        assertEquals(2000, task.get());
        assertRefused(() -> device.compile(Source.of(" ".repeat((64 << 20) + 1))), "64.0 MiB");
    }

    @OnEveryDevice(Backend.OPENCL)
    void theOtherByteOrderIsRefused(Device device) {
        Source source = Source.of("kernel void k(global int* p __attribute__((endian(big)))) {}");
        assertRefused(() -> device.compile(source), "big-endian", "no bytes are swapped");
    }

    @OnEveryDevice
    void aSourceWithoutKernelsIsAProgramWithoutKernels(Device device) {
        Program program = device.compile(Source.of("typedef int number;"));
        assertEquals(List.of(), program.kernelNames());
        assertRefused(() -> program.kernel("blur"), "It has none");
    }

    @OnEveryDevice
    void aProgramListsItsKernelsAndKeepsItsLog(Device device) {
        // The options of a Java kernel must not reach a later build.
        Parallel.on(device).forEach(1, i -> {});
        // NVIDIA's OpenCL has no log for a source that it finds in its own cache, so each run has another.
        String unique = "typedef int run_" + UUID.randomUUID().toString().replace('-', '_') + ";";
        Program program = Kernels.compile(
                device, "#warning take care\nKERNEL sharpen(float amount) {}\nKERNEL blur() {}\n" + unique);
        assertEquals(List.of("blur", "sharpen"), program.kernelNames());
        assertSame(program.kernel("blur"), program.kernel("blur"));
        // Mesa 22.3 keeps the log only of a build that fails.
        assertTrue(
                program.log().contains("take care")
                        || (Drivers.isMesa(device) && program.log().isEmpty()),
                program::log);
        assertRefused(() -> program.kernel("blurr"), "No kernel \"blurr\" in source.", "It has: blur, sharpen.");
        assertRefused(() -> program.kernel("sharpen").launch(Grid.exactly(1), 1), "the int 1", "a float");
        program.kernel("blur").launch(Grid.exactly(1));
        device.queue().finish();
    }

    @OnEveryDevice(Backend.CUDA)
    void templatesRunOnceInstantiatedAndShareTheModulesGlobals(Device device) {
        Program program = device.compile(Source.of("""
                __device__ int total;
                namespace sums { template <class T> __global__ void add(T amount) { total += amount; } }
                __global__ void answer(int* out) { *out = total; }""").instantiate("sums::add<int>"));
        program.kernel("sums::add<int>").launch(Grid.exactly(1), 42);
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        program.kernel("answer").launch(Grid.exactly(1), out);
        assertArrayEquals(new int[] {42}, out.download());
        assertRefused(() -> program.kernel("sums::add<float>"), "Source.instantiate(\"sums::add<float>\")");
    }

    private static int answer(Device device, Source source) {
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        device.compile(source).kernel("answer").launch(Grid.exactly(1), out);
        return out.download()[0];
    }
}
