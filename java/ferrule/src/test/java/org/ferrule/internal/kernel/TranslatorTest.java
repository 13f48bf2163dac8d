package org.ferrule.internal.kernel;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.error.CompileException;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeTranslator;
import org.ferrule.parallel.Javac;
import org.ferrule.parallel.Parallel;
import org.ferrule.testing.Language;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The translator alone, with no device. */
class TranslatorTest {
    @TempDir
    Path folder;

    @Test
    void aSimpleLoopBecomesSimpleText() {
        float[] a = {};
        float[] b = {};
        String expected = """
                extern "C" __global__ void k(
                        float* b_1,
                        const float* a_1,
                        int b_length_1,
                        int a_length_1,
                        int count_1,
                        int* failures, int ticket, int origin, int first_check) {
                    int i_1 = global_id(0);
                    if (!is_index(i_1, count_1)) {
                        return;
                    }
                    CHECK_INDEX(0, i_1, b_length_1);
                    CHECK_INDEX(1, i_1, a_length_1);
                    float t_1 = b_1[i_1];
                    float t_2 = a_1[i_1];
                    b_1[i_1] = t_1 + t_2;
                }
                """;
        assertEquals(
                expected,
                translate(i -> b[i] += a[i], bytes -> bytes)
                        .replaceAll(" ?//.*", "")
                        .stripLeading());
    }

    @Test
    void aLoopWithLinearIndicesHasAVersionWithoutChecks() {
        float[] a = {};
        float[] sums = {};
        int n = a.length;
        Parallel.Body body = row -> {
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += a[row * n + k] * a[k * n + row];
            }
            sums[row] = sum;
        };
        List<String> loops = Arrays.stream(
                        translate(body, bytes -> bytes).split("while \\(true\\)|sums_length_1\\)", -1))
                .toList();
        assertEquals(4, loops.size());
        assertContains(loops.get(1), "CHECK_INDEX(0", "CHECK_INDEX(1");
        assertFalse(loops.get(2).matches("(?s).*CHECK_INDEX\\([01].*"), loops.get(2));
    }

    @Test
    void aMethodNearTheJvmsLimitOfSizeIsTranslated() throws Exception {
        String statements = repeated(1500, k -> "if (x[i] > " + k + ") s = s * 31 + x[s & 7]; else s ^= i;");
        String text = translate(body("int s = 0;" + statements + "x[i] = s;", ""), bytes -> bytes);
        assertEquals(
                1500, text.lines().filter(line -> line.contains("} else {")).count());
    }

    @Test
    void tooMuchInliningAndNestingAreRefused() throws Exception {
        String doubling = repeated(
                40, k -> "static int f" + k + "(int a) { return f" + (k + 1) + "(a) ^ f" + (k + 1) + "(a + 1); }");
        Parallel.Body wide = body("x[i] = f0(i);", doubling + "static int f40(int a) { return a; }");
        assertFails(
                CompileException.class,
                () -> translate(wide, bytes -> bytes),
                "more than 200000 bytecode instructions");
        String chain = repeated(70, k -> "static int f" + k + "(int a) { return f" + (k + 1) + "(a); }");
        Parallel.Body deep = body("x[i] = f0(i);", chain + "static int f70(int a) { return a; }");
        assertFails(CompileException.class, () -> translate(deep, bytes -> bytes), "more than 64 deep");
        Parallel.Body nested = body(repeated(210, k -> "while (x[i] > " + k + ") { x[i]--;") + "}".repeat(210), "");
        assertFails(CompileException.class, () -> translate(nested, bytes -> bytes), "nested more than 200 deep");
    }

    @Test
    void aClassFileOfAFutureVersionIsRead() {
        int[] x = {};
        Parallel.Body body = i -> x[i] = i;
        UnaryOperator<byte[]> newer = bytes -> {
            bytes[7] = 120;
            return bytes;
        };
        assertEquals(translate(body, bytes -> bytes), translate(body, newer));
    }

    /** {@code FERRULE_FUZZ_SECONDS} has it go on for longer. */
    @Test
    void aDamagedClassFileIsTranslatedOrRefused() {
        long seconds = Long.parseLong(System.getenv().getOrDefault("FERRULE_FUZZ_SECONDS", "0"));
        long start = System.nanoTime();
        List<Language.Case> cases = List.copyOf(Language.cases().values());
        long[] out = {};
        int refused = 0;
        for (int seed = 0; seed < 1500 || (System.nanoTime() - start) / 1e9 < seconds; seed++) {
            Random random = new Random(seed);
            Language.Case it = cases.get(seed % cases.size());
            try {
                translate(i -> out[i] = it.at(i), bytes -> damaged(bytes, random));
            } catch (CompileException e) {
                refused++;
            } catch (FerruleException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertTrue(refused > 100, refused + " were refused");
    }

    /** Most damage goes to the second half of the file, where the code is. */
    private static byte[] damaged(byte[] bytes, Random random) {
        for (int left = random.nextInt(3) * random.nextInt(12); left > 0; left--) {
            int at = bytes.length - 1 - random.nextInt(random.nextInt(8) == 0 ? bytes.length : bytes.length / 2);
            bytes[at] = (byte) (random.nextBoolean() ? bytes[at] + random.nextInt(5) - 2 : random.nextInt());
        }
        return random.nextInt(200) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }

    private static String repeated(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n"));
    }

    @SuppressWarnings("serial")
    private Parallel.Body body(String statements, String members) throws Exception {
        String source =
                "public class Large implements org.ferrule.parallel.Parallel.Body { int[] x = {}; public void run(int i) {"
                        + statements + "}" + members + "}";
        return (Parallel.Body)
                Javac.compile(folder, "Large", source).getConstructor().newInstance();
    }

    /** {@code change} is applied to each class file of the tests' own. */
    private static String translate(Parallel.Body body, UnaryOperator<byte[]> change) {
        Library.load();
        Describer describer = new Describer(Backend.CUDA, body.getClass(), new Object[] {body});
        NativeTranslator.Host host = new NativeTranslator.Host() {
            @Override
            public byte[] classFile(String name) {
                byte[] bytes = describer.classFile(name);
                return bytes != null && name.matches(".*(Language|Test).*") ? change.apply(bytes) : bytes;
            }

            @Override
            public String[] describe(String[] path) {
                return describer.describe(path);
            }

            @Override
            public String[] layout(String[] record) {
                return describer.layout(record);
            }
        };
        String[] entry = {describer.classes.nameOf(Parallel.Body.class), "run", ""};
        return NativeTranslator.translate("k", entry, 1, "a device", 1024, true, true, true, true, false, false, host)[
                0];
    }
}
