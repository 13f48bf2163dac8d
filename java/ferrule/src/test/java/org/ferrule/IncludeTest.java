package org.ferrule;

import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.error.CompileException;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

/** The compiler's own preprocessor decides what is included. */
class IncludeTest {
    private static final String ANSWER =
            "\n#include <ferrule.h>\nkernel void answer(global int* out) { *out = ANSWER; }";

    @TempDir
    Path folder;

    @OnEveryDevice
    void aFileCanIncludeItself(Device device) throws IOException {
        Program program = device.compile(file("self.cl", """
                #include <ferrule.h>
                #ifndef T
                #define T int
                #define NAME put_int
                #include "self.cl"
                #undef T
                #undef NAME
                #define T float
                #define NAME put_float
                #endif
                kernel void NAME(global T* out) { *out = 3; }"""));
        assertEquals(List.of("put_float", "put_int"), program.kernelNames());
    }

    @OnEveryDevice
    void aMacroCanNameTheHeader(Device device) throws IOException {
        file("settings.h", "#define ANSWER 42");
        file("in/near.h", "#define ANSWER 7");
        assertEquals(
                42, answer(device, file("in/k.cl", "#define A \"../settings.h\"\n#define B A\n#include B" + ANSWER)));
        assertEquals(7, answer(device, file("in/k.cl", "#include NAME" + ANSWER).define("NAME", "\"near.h\"")));
        Source stringified = file("in/k.cl", "#define TEXT(name) #name\n#include TEXT(near.h)" + ANSWER);
        assertEquals(7, answer(device, stringified));
        file("in/near.h", "#define ANSWER 8");
        assertEquals(8, answer(device, stringified));
    }

    @OnEveryDevice
    void layersOfGuardedHeadersDoNotMultiply(Device device) {
        Source source = Source.of("#include \"a0\"" + ANSWER)
                .header("a30", "#define ANSWER 42")
                .header("b30", "");
        for (int layer = 0; layer < 30; layer++) {
            String both = "#include \"a" + (layer + 1) + "\"\n#include \"b" + (layer + 1) + "\"\n";
            source = source.header("a" + layer, "#pragma once\n" + both)
                    .header("b" + layer, "#ifndef B" + layer + "\n#define B" + layer + "\n" + both + "#endif");
        }
        assertEquals(42, answer(device, source));
    }

    @OnEveryDevice
    void hasIncludeAndBackslashesFindNeighbours(Device device) throws IOException {
        file("h.h", "");
        file("inc/h.h", "#define ANSWER 42");
        String text = "#if __has_include(\"h.h\") && !__has_include(\"absent.h\")\n#include \"inc\\h.h\"\n#endif";
        assertEquals(42, answer(device, file("k.cl", text + ANSWER)));
    }

    @OnEveryDevice
    void twoHeadersOfOneNameStayApart(Device device) throws IOException {
        for (String part : List.of("a", "b")) {
            file(part + "/all.h", "#include \"common.h\"");
            file(part + "/common.h", "#pragma once\nenum { " + part + " = " + (part.equals("a") ? 40 : 2) + " };");
        }
        String text = "#include \"a/all.h\"\n#include \"b/all.h\"\n#define ANSWER a + b";
        assertEquals(42, answer(device, file("k.cl", text + ANSWER)));
    }

    @OnEveryDevice
    void anErrorInAHeaderHasItsNameAndLine(Device device) {
        Source source = Source.of("#include \"my.h\"").header("my.h", "\n\ntypedef oops number;");
        String place = device.info().backend() == Backend.CUDA ? "my.h(3)" : "my.h:3:";
        assertFails(CompileException.class, () -> device.compile(source), place, "typedef oops number;");
    }

    @OnEveryDevice
    void aCommentThatWouldSwallowTheNextLineIsRefused(Device device) throws IOException {
        // In Shift-JIS, the character for "table" is these two bytes.
        byte[] saved = ("\n// \u0095\\\n#define ANSWER 1" + ANSWER).getBytes(StandardCharsets.ISO_8859_1);
        Source source = Source.file(Files.write(folder.resolve("k.cl"), saved));
        assertRefused(() -> device.compile(source), "k.cl", "line 2", "UTF-8");
    }

    @OnEveryDevice
    void standardHeadersAreThereUnlessTheUserBringsOthers(Device device) throws IOException {
        Source source = Source.of("""
                #include <stdint.h>
                #include <float.h>
                #include <math.h>
                #include <stddef.h>
                #include <stdio.h>
                #ifndef ANSWER
                #define ANSWER sizeof(uint64_t) + (FLT_MAX < INFINITY) + (INT64_MAX >> 62)
                #endif""" + ANSWER);
        assertEquals(10, answer(device, source));
        assertEquals(1, answer(device, source.header("stdio.h", "#define ANSWER 1")));
        file("stdio.h", "#define ANSWER 2");
        assertEquals(2, answer(device, source.option("-I" + folder)));
    }

    @OnEveryDevice
    void oneTextServesBothBackEnds(Device device) {
        Program program = device.compile(Source.of("""
                #include <ferrule.h>
                device_helper constant float weights[] = {1, 2};
                device_helper int first(local_pointer int* values) { return values[0]; }
                kernel void sums(global int* restrict scans, global int* totals, global float* real) {
                    local int scratch[6];
                    size_t i = get_global_id(0);
                    scans[i] = group_scan((int) i, scratch);
                    int total = group_sum((int) i, scratch);
                    if (get_local_id(0) == 0) atomic_add(&totals[0], total);
                    atomic_max(&totals[1], (int) (get_group_id(0) + get_num_groups(0) + get_global_size(0)));
                    atomic_inc(&totals[2]);
                    if (i == 0) {
                        float3 way = 2.0f * make_float3(1, 2, 2) - make_float3(0, 0, 0);
                        way /= weights[1 + first(scratch)];
                        *real = length(way) + clamp(7.0f, 0.0f, 0.5f) + as_float(as_int(1.0f)) + popcount(6u);
                    }
                }"""));
        DeviceArray<int[]> scans = device.allocate(int[].class, 12);
        DeviceArray<int[]> totals = device.allocate(int[].class, 3);
        DeviceArray<float[]> real = device.allocate(float[].class, 1);
        program.kernel("sums").launch(Grid.exactly(12).inGroupsOf(6), scans, totals, real);
        int[] expected = IntStream.range(0, 12)
                .map(i -> IntStream.rangeClosed(i / 6 * 6, i).sum())
                .toArray();
        assertArrayEquals(expected, scans.download());
        assertArrayEquals(new int[] {66, 15, 12}, totals.download());
        assertEquals(6.5, real.download()[0], 1e-5);
    }

    private Source file(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Source.file(Files.writeString(folder.resolve(name), text));
    }

    private static int answer(Device device, Source source) {
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        device.compile(source).kernel("answer").launch(Grid.exactly(1), out);
        return out.download()[0];
    }
}
