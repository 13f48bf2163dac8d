package org.ferrule;

import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.ferrule.error.DriverException;
import org.ferrule.error.FerruleException;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.jni.JvmHealth;

/** Tests the device that {@code ferrule.device} names, and prints a line for each check. {@link Diagnosis} starts it. */
final class SelfTest {
    /** The exit statuses differ from the 1 with which a JVM can end by itself. */
    enum Outcome {
        PASSED(0),
        /** The device cannot be used, for a reason that Ferrule reports in an exception. */
        UNUSABLE(10),
        /** The device or its driver puts results or the JVM at risk. */
        FAILED(11);

        final int status;

        Outcome(int status) {
            this.status = status;
        }
    }

    private static final int ROUND_TRIPS = 200;
    private static final int LONG_LOOP = 100_000;
    /** A copy of this many ints takes the path for large arrays. */
    private static final int LARGE = 1 << 20;

    private static final String KERNELS = """
            #ifdef __OPENCL_VERSION__
            #define KERNEL kernel void
            #define GLOBAL global
            #define INDEX get_global_id(0)
            #else
            #define KERNEL __global__ void
            #define GLOBAL
            #define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
            #endif
            KERNEL add(GLOBAL const int* a, GLOBAL int* b, int n) { if (INDEX < n) b[INDEX] += a[INDEX]; }
            KERNEL loop(GLOBAL unsigned* x, int n) { for (int i = 0; i < n; i++) *x = *x * *x + i; }
            """;

    private final Device device;
    private final Program program;
    private boolean hasFailed;

    private SelfTest(Device device) {
        this.device = device;
        this.program = device.compile(Source.of(KERNELS));
    }

    public static void main(String[] args) throws InterruptedException {
        System.exit(run().status);
    }

    private static Outcome run() throws InterruptedException {
        Device opened;
        try {
            opened = Device.best();
        } catch (UnavailableException | DriverException e) {
            return unusable(e);
        }
        // Harm that the driver's start has done can be hidden later, by a fault that puts the JVM's handlers back.
        Set<String> harm = new LinkedHashSet<>(JvmHealth.problems());
        SelfTest test;
        try (Device device = opened) {
            test = new SelfTest(device);
            test.checkRoundTrips();
            test.checkSlices();
            test.checkTimes();
            test.checkLongLoop();
        } catch (UnavailableException e) {
            return unusable(e);
        } catch (RuntimeException e) {
            System.out.println("FAILED: " + e);
            return Outcome.FAILED;
        }
        harm.addAll(JvmHealth.problems());
        test.report(
                harm.isEmpty(), "Java's own exceptions and its garbage collector still work.", String.join(" ", harm));
        return test.hasFailed ? Outcome.FAILED : Outcome.PASSED;
    }

    private static Outcome unusable(FerruleException cause) {
        System.out.println("No kernel ran. " + cause.getMessage());
        return Outcome.UNUSABLE;
    }

    private void checkRoundTrips() {
        long wrong = IntStream.range(0, ROUND_TRIPS)
                .filter(round -> !addsUp(round % 100 == 99 ? LARGE : 3 + round, round))
                .count();
        report(
                wrong == 0,
                "A kernel ran right.\nAll of " + ROUND_TRIPS + " round trips gave the right numbers.",
                wrong + " of " + ROUND_TRIPS + " round trips gave wrong numbers.");
    }

    private boolean addsUp(int length, int start) {
        int[] values = IntStream.range(start, start + length).toArray();
        try (DeviceArray<int[]> a = device.upload(values);
                DeviceArray<int[]> b = device.upload(values)) {
            add(a, b);
            return Arrays.equals(
                    b.download(), Arrays.stream(values).map(it -> 2 * it).toArray());
        }
    }

    /** Launches on slices alternate with copies of the whole array. */
    private void checkSlices() {
        int length = Math.max(64, device.info().sliceAlignment() / Integer.BYTES);
        int[] expected = new int[100 * length];
        try (DeviceArray<int[]> amounts = device.allocate(int[].class, length);
                DeviceArray<int[]> whole = device.allocate(int[].class, expected.length);
                DeviceArray<int[]> copy = device.allocate(int[].class, expected.length)) {
            for (int from = 0; from < expected.length; from += length) {
                amounts.fill(from);
                add(amounts, whole.slice(from, from + (long) length));
                whole.copyTo(copy);
                Arrays.fill(expected, from, from + length, from);
            }
            report(
                    Arrays.equals(copy.download(), expected),
                    "Launches on slices of an array gave the right numbers.",
                    "Launches on slices of an array gave wrong numbers.");
        }
    }

    private void checkTimes() {
        long before = System.nanoTime();
        try (DeviceArray<int[]> array = device.allocate(int[].class, LARGE);
                DeviceEvent start = device.queue().mark()) {
            IntStream.range(0, 10).forEach(round -> add(array, array));
            try (DeviceEvent end = device.queue().mark()) {
                Duration time = end.timeSince(start);
                long onHost = System.nanoTime() - before;
                report(
                        time.toNanos() > 0 && time.toNanos() < 2 * onHost,
                        "Events tell plausible times.",
                        "Events gave %d ns for work that the host saw take %d ns.".formatted(time.toNanos(), onHost));
            } catch (UnavailableException e) {
                System.out.println("Note: " + e.getMessage());
            }
        }
    }

    /** Mesa's llvmpipe does this by design, and no program can tell. Kernels with shorter loops are right there. */
    private void checkLongLoop() {
        try (DeviceArray<int[]> value = device.allocate(int[].class, 1)) {
            program.kernel("loop").launch(Grid.exactly(1), value, LONG_LOOP);
            if (value.download()[0] != IntStream.range(0, LONG_LOOP).reduce(0, (x, i) -> x * x + i)) {
                System.out.println("WARNING: This driver ended a loop of " + LONG_LOOP + " rounds early, and reported"
                        + " no error. Do not use it for kernels with long loops.");
            }
        }
    }

    private void add(DeviceArray<int[]> amounts, DeviceArray<int[]> sums) {
        program.kernel("add").launch(Grid.covering(sums.length()).inGroupsOf(32), amounts, sums, (int) sums.length());
    }

    private void report(boolean isRight, String ifRight, String ifWrong) {
        hasFailed |= !isRight;
        System.out.println(isRight ? ifRight : "FAILED: " + ifWrong);
    }
}
