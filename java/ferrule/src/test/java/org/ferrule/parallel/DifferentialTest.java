package org.ferrule.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs random methods on the JVM and on a device, and compares their results bit for bit, and their exceptions. The variables
 * {@code FERRULE_FUZZ_METHODS} and {@code FERRULE_FUZZ_SEED} choose how many methods and which.
 */
public class DifferentialTest {
    /** The arguments of one run of a method. */
    public record Input(int a, int b, long c, float f, float g) {}

    /** What {@link RandomMethods} writes. */
    public interface Subject {
        /** Runs a method, which reads {@code data} and leaves its results in {@code row}. */
        void run(int method, Input input, int[] data, long[] row);

        /** Returns whether a class that traces has computed a subnormal float since the last call. */
        boolean takeSubnormal();
    }

    private static final int METHODS_PER_CLASS = 10;
    private static final int INPUTS = 32;
    private static final int ROW = 8;
    private static final int[] DATA = {5, -7, 0, Integer.MAX_VALUE, 2, 1, Integer.MIN_VALUE, 3};
    private static final int[] INTS = {0, 1, -1, 2, 3, 7, 31, 32, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE};
    private static final float[] FLOATS = {
        0f,
        -0f,
        1f,
        -1f,
        0.5f,
        2.5f,
        -1.5f,
        0.49999997f,
        8388609f,
        0x1p31f,
        -9.3e18f,
        1e-40f,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        Float.NaN,
        Float.POSITIVE_INFINITY
    };

    /** The folder is kept after a failure, so that the method can be read. */
    @OnEveryDevice
    void randomMethodsAgreeWithTheJvm(Device device, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        long firstSeed = Long.parseLong(System.getenv().getOrDefault("FERRULE_FUZZ_SEED", "0"));
        int methods = Integer.parseInt(System.getenv().getOrDefault("FERRULE_FUZZ_METHODS", "200"));
        boolean flushes = Drivers.flushesSubnormals(device);
        int[] counts = new int[2];
        for (long seed = firstSeed; seed < firstSeed + methods / METHODS_PER_CLASS; seed++) {
            String source =
                    RandomMethods.source(seed, METHODS_PER_CLASS, device.info().supportsDouble());
            Subject subject = load(folder, source);
            Subject tracing = flushes ? load(folder, source.replace("TRACES = false", "TRACES = true")) : subject;
            Random random = new Random(seed);
            // Each class has a Device of its own, so that a long run does not pile up programs.
            try (Device own = Device.open(device.info())) {
                for (int method = 0; method < METHODS_PER_CLASS; method++) {
                    String where = "m" + method + " of seed " + seed + " in " + folder;
                    compare(Parallel.on(own), subject, method, inputs(random, tracing, method), where, counts);
                }
            }
        }
        assertTrue(
                counts[0] > 10 * methods && counts[1] > methods / 4,
                () -> "results and exceptions: " + Arrays.toString(counts));
    }

    private static void compare(
            Parallel gpu, Subject subject, int method, List<Input> inputs, String where, int[] counts) {
        Map<Input, long[]> results = new HashMap<>();
        Map<String, Input> failures = new HashMap<>();
        for (Input input : inputs) {
            long[] row = new long[ROW];
            try {
                subject.run(method, input, DATA, row);
                results.put(input, row);
            } catch (RuntimeException e) {
                failures.put(describe(e), input);
            }
        }
        Input[] passing = results.keySet().toArray(new Input[0]);
        long[][] rows = new long[passing.length][ROW];
        try {
            run(gpu, subject, method, passing, rows);
        } catch (RuntimeException e) {
            throw new AssertionError(where + " fails only on the device", e);
        }
        for (int i = 0; i < passing.length; i++) {
            assertArrayEquals(results.get(passing[i]), rows[i], where + " with " + passing[i]);
        }
        failures.forEach((expected, input) -> {
            Input[] all = Arrays.copyOf(passing, passing.length + 1);
            all[passing.length] = input;
            String context = where + " with " + input;
            RuntimeException thrown = assertThrows(
                    RuntimeException.class, () -> run(gpu, subject, method, all, new long[all.length][ROW]), context);
            assertEquals(expected, describe(thrown), context);
        });
        counts[0] += passing.length;
        counts[1] += failures.size();
    }

    private static void run(Parallel gpu, Subject subject, int method, Input[] inputs, long[][] rows) {
        gpu.forEach(inputs.length, i -> subject.run(method, inputs[i], DATA, rows[i]));
    }

    /** The JVM's message for a null names a variable, and a kernel's trace has no frames within the JDK. */
    private static String describe(RuntimeException thrown) {
        List<String> frames = Arrays.stream(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("Generated") && frame.getFileName() != null)
                .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber())
                .toList();
        return (thrown instanceof NullPointerException ? thrown.getClass() : thrown) + " at " + frames;
    }

    /** Where a device flushes subnormal floats, the inputs that lead to one are left out. */
    private static List<Input> inputs(Random random, Subject tracing, int method) {
        return IntStream.range(0, INPUTS)
                .mapToObj(i -> new Input(
                        anInt(random),
                        anInt(random),
                        random.nextBoolean() ? anInt(random) : random.nextLong(),
                        aFloat(random),
                        aFloat(random)))
                .filter(input -> !meetsSubnormal(tracing, method, input))
                .toList();
    }

    private static boolean meetsSubnormal(Subject tracing, int method, Input input) {
        try {
            tracing.run(method, input, DATA, new long[ROW]);
            return tracing.takeSubnormal();
        } catch (RuntimeException e) {
            return tracing.takeSubnormal();
        }
    }

    private static int anInt(Random random) {
        return random.nextInt(4) == 0 ? random.nextInt() : INTS[random.nextInt(INTS.length)];
    }

    private static float aFloat(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> Float.intBitsToFloat(random.nextInt());
            case 1 -> (float) random.nextGaussian() * 100;
            default -> FLOATS[random.nextInt(FLOATS.length)];
        };
    }

    private static Subject load(Path folder, String source) throws Exception {
        return (Subject)
                Javac.compile(folder, "Generated", source).getConstructor().newInstance();
    }
}
