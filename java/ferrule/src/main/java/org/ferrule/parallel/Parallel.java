package org.ferrule.parallel;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.internal.kernel.KernelMethod;
import org.ferrule.internal.kernel.Loops;
import org.ferrule.internal.kernel.Relaxed;

/**
 * Runs Java code on a device.
 *
 * <pre>{@code
 * try (Device device = Device.best()) {
 *     Parallel.on(device).forEach(a.length, i -> b[i] += a[i]);
 * }
 * }</pre>
 *
 * <p>The results are those of a parallel stream on the JVM, and a failed check throws what the JVM would. A lambda is translated
 * at its first call, and the device keeps the kernel. An instance is immutable and cheap, and has nothing to close.
 *
 * <p>A loop that captures a Java array returns when it is done. It copies the arrays that it uses to the device, and copies
 * back those that it writes, whole. After an exception none is copied back. A loop that uses only {@link
 * org.ferrule.DeviceArray}s, through {@link Work#elements}, is only enqueued. Its exception comes from the next wait on the
 * queue, and from every download of what it could have written.
 */
public final class Parallel {
    /** The body of a loop. It is serializable because that is how a lambda's method can be found. */
    @FunctionalInterface
    public interface Body extends Serializable {
        /** Does the work for one index. */
        void run(int i);
    }

    /** The body of a loop in two dimensions. */
    @FunctionalInterface
    public interface Body2 extends Serializable {
        /** Does the work for one point. */
        void run(int x, int y);
    }

    /** The body of a loop in three dimensions. */
    @FunctionalInterface
    public interface Body3 extends Serializable {
        /** Does the work for one point. */
        void run(int x, int y, int z);
    }

    private final CommandQueue queue;
    private final Relaxed relaxed;
    private final Loops loops;

    private Parallel(CommandQueue queue, Relax[] relaxations) {
        boolean rounding = false;
        boolean checks = false;
        for (Relax relax : Objects.requireNonNull(relaxations, "relaxations")) {
            rounding |= Objects.requireNonNull(relax, "A relaxation is null.") == Relax.ROUNDING;
            checks |= relax == Relax.CHECKS;
        }
        this.queue = queue;
        this.relaxed = new Relaxed(rounding, checks);
        this.loops = Loops.of(queue.device());
    }

    /** Returns an instance that puts its work on a device's default queue. */
    public static Parallel on(Device device, Relax... relaxations) {
        return new Parallel(Objects.requireNonNull(device, "device").queue(), relaxations);
    }

    /** Returns an instance that puts its work on a queue. */
    public static Parallel on(CommandQueue queue, Relax... relaxations) {
        return new Parallel(Objects.requireNonNull(queue, "queue"), relaxations);
    }

    /**
     * Runs {@code body} for each index from 0 up to {@code n}, in no particular order.
     *
     * @throws org.ferrule.error.CompileException if the body cannot run on a device, naming the line and what to write instead
     * @throws IllegalArgumentException if {@code n} is negative, or more than an int can index
     */
    public void forEach(long n, Body body) {
        int count = count(n);
        loops.run(queue, relaxed, Body.class, Objects.requireNonNull(body, "body"), Grid.covering(count), count);
    }

    /** Like {@link #forEach(long, Body)}, in two dimensions. Neighbours along x should use neighbouring elements. */
    public void forEach(long width, long height, Body2 body) {
        int[] counts = {count(width), count(height)};
        loops.run(
                queue,
                relaxed,
                Body2.class,
                Objects.requireNonNull(body, "body"),
                Grid.covering(width, height),
                counts);
    }

    /** Like {@link #forEach(long, Body)}, in three dimensions. */
    public void forEach(long width, long height, long depth, Body3 body) {
        int[] counts = {count(width), count(height), count(depth)};
        Grid grid = Grid.covering(width, height, depth);
        loops.run(queue, relaxed, Body3.class, Objects.requireNonNull(body, "body"), grid, counts);
    }

    /**
     * Returns a new program whose kernels are the {@link JavaKernel} methods that a class declares, by their names. They are
     * launched, prepared, bound and captured like any others.
     *
     * @throws org.ferrule.error.CompileException if one cannot run on a device, naming the line and what to write instead
     * @throws IllegalArgumentException if the class has no such method
     */
    public Program compile(Class<?> type) {
        List<Method> methods = Arrays.stream(
                        Objects.requireNonNull(type, "type").getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(JavaKernel.class))
                .toList();
        if (methods.isEmpty()) {
            throw new IllegalArgumentException(type.getTypeName() + " has no method with the annotation @JavaKernel.");
        }
        return KernelMethod.compile(queue.device(), relaxed, type, methods);
    }

    @Override
    public String toString() {
        return "Parallel on the " + queue;
    }

    private static int count(long n) {
        if (n < 0) {
            throw new IllegalArgumentException("A loop cannot have " + n + " iterations.");
        } else if (n > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A loop of " + n
                    + " iterations has more than an int can index. Run it for one slice of the data at a time.");
        }
        return (int) n;
    }
}
