package org.ferrule.parallel;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.internal.algorithm.Histograms;
import org.ferrule.internal.algorithm.Job;
import org.ferrule.internal.algorithm.Permutations;
import org.ferrule.internal.algorithm.Reductions;
import org.ferrule.internal.algorithm.Scans;
import org.ferrule.internal.algorithm.Selections;
import org.ferrule.internal.algorithm.Sorts;
import org.ferrule.internal.algorithm.SumsByKey;
import org.ferrule.internal.algorithm.TopK;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.kernel.KernelClass;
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
 *
 * <p>The <em>algorithms</em>, from {@link #reduce} to {@link #sumByKey}, work on {@link DeviceArray}s of any primitive number type,
 * or on what a lambda gives for each index. Such a lambda follows the rules of a loop's body. An algorithm takes one place in the
 * order of work on its arrays. It waits only if it must return a value or know the length of its output, and the caller closes an
 * array that it returns. One that returns nothing can be {@linkplain CommandQueue#capture captured}. Floating-point results are the
 * same each time on one device. Arrays of the wrong length, type or device get an {@link IllegalArgumentException} before anything
 * runs.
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

    /**
     * Gives a box or a record for an index.
     *
     * @param <T> the class of the identity
     */
    @FunctionalInterface
    public interface Mapper<T> extends IntFunction<T>, Serializable {}

    /**
     * Combines two values. It must be associative, and need not commute.
     *
     * @param <T> the class of the identity
     */
    @FunctionalInterface
    public interface Operator<T> extends BinaryOperator<T>, Serializable {}

    /** Says whether an index counts. */
    @FunctionalInterface
    public interface Condition extends IntPredicate, Serializable {}

    /** Gives the bin of an index. */
    @FunctionalInterface
    public interface Binning extends IntUnaryOperator, Serializable {}

    /**
     * The result of {@link #sumByKey}.
     *
     * @param <K> the Java array type of the keys
     * @param <V> the Java array type of the values
     */
    public static final class Sums<K, V> implements AutoCloseable {
        private final DeviceArray<K> keys;
        private final DeviceArray<V> sums;

        private Sums(DeviceArray<K> keys, DeviceArray<V> sums) {
            this.keys = keys;
            this.sums = sums;
        }

        /** Returns each distinct key once, in ascending order. */
        public DeviceArray<K> keys() {
            return keys;
        }

        /** Returns the sum for each of those keys. */
        public DeviceArray<V> sums() {
            return sums;
        }

        /** Closes both arrays. */
        @Override
        public void close() {
            keys.close();
            sums.close();
        }

        @Override
        public String toString() {
            return "Sums of " + keys.length() + " keys";
        }
    }

    private final CommandQueue queue;
    private final Relaxed relaxed;
    private final Loops loops;

    private Parallel(CommandQueue queue, Relax[] relaxations) {
        this.queue = queue;
        this.relaxed = relaxedOf(relaxations);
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
        int count = iterations(n);
        loops.run(queue, relaxed, Body.class, Objects.requireNonNull(body, "body"), Grid.covering(count), count);
    }

    /** Like {@link #forEach(long, Body)}, in two dimensions. Neighbours along x should use neighbouring elements. */
    public void forEach(long width, long height, Body2 body) {
        int[] counts = {iterations(width), iterations(height)};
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
        int[] counts = {iterations(width), iterations(height), iterations(depth)};
        Grid grid = Grid.covering(width, height, depth);
        loops.run(queue, relaxed, Body3.class, Objects.requireNonNull(body, "body"), grid, counts);
    }

    /**
     * Combines the values for the indices from 0 up to {@code n}, in that order.
     *
     * <pre>{@code
     * float dot = gpu.reduce(a.length, 0f, i -> a[i] * b[i], Float::sum);
     * }</pre>
     *
     * @param identity a box, or a record of up to 256 bytes, that leaves any value as it is when it is combined with it
     */
    @SuppressWarnings("unchecked") // The result is of the identity's class.
    public <T> T reduce(long n, T identity, Mapper<T> mapper, Operator<T> operator) {
        try (Job job = Job.returning("reduce", queue, relaxed)) {
            return (T) Reductions.reduce(job, n, identity, mapper, operator);
        }
    }

    /**
     * Returns the sum of the elements: a {@code Long} for integers, and a {@code Double} for floating point. That is at least as
     * accurate as a pairwise sum.
     */
    public Number sum(DeviceArray<?> x) {
        try (Job job = Job.returning("sum", queue, relaxed)) {
            return Reductions.sum(job, x);
        }
    }

    /**
     * Returns the least element, as a {@code Long} or a {@code Double}. As with {@link Math#min}, it is NaN if any element is, and
     * negative zero is less than positive zero.
     *
     * @throws java.util.NoSuchElementException if the array is empty
     */
    public Number min(DeviceArray<?> x) {
        return extreme("min", x, false).value();
    }

    /** Like {@link #min}, for the greatest element. */
    public Number max(DeviceArray<?> x) {
        return extreme("max", x, true).value();
    }

    /** Returns the first index of the element that {@link #min} returns. */
    public long argMin(DeviceArray<?> x) {
        return extreme("argMin", x, false).index();
    }

    /** Returns the first index of the element that {@link #max} returns. */
    public long argMax(DeviceArray<?> x) {
        return extreme("argMax", x, true).index();
    }

    /** Sets each element of {@code out} to the sum of those of {@code in} up to and including its index. The two may be one array. */
    public <A> void scan(DeviceArray<A> in, DeviceArray<A> out) {
        try (Job job = new Job("scan", queue, relaxed)) {
            Scans.sums(job, in, out, false);
        }
    }

    /** Like {@link #scan(DeviceArray, DeviceArray)}, but each sum stops before its own index. So the first is zero. */
    public <A> void scanExclusive(DeviceArray<A> in, DeviceArray<A> out) {
        try (Job job = new Job("scanExclusive", queue, relaxed)) {
            Scans.sums(job, in, out, true);
        }
    }

    /**
     * Sets each element of {@code out} to what {@link #reduce} would give for the indices up to and including its own.
     *
     * @param out has {@code n} elements of the identity's type. For an index, the mapper may read that element of it, but no other.
     */
    public <T> void scan(long n, T identity, Mapper<T> mapper, Operator<T> operator, DeviceArray<?> out) {
        try (Job job = new Job("scan", queue, relaxed)) {
            Scans.scan(job, n, identity, mapper, operator, out);
        }
    }

    /** Returns how many of the indices from 0 up to {@code n} meet a condition. */
    public int count(long n, Condition condition) {
        try (Job job = Job.returning("count", queue, relaxed)) {
            return Reductions.count(job, n, condition);
        }
    }

    /** Returns a new array of those indices from 0 up to {@code n} that meet a condition, in ascending order. */
    public DeviceArray<int[]> indicesWhere(long n, Condition condition) {
        try (Job job = Job.returning("indicesWhere", queue, relaxed)) {
            return Selections.indicesWhere(job, n, condition);
        }
    }

    /** Returns a new array of the elements whose indices meet a condition, in their order. They may be records. */
    public <A> DeviceArray<A> filter(DeviceArray<A> x, Condition condition) {
        try (Job job = Job.returning("filter", queue, relaxed)) {
            return Selections.filter(job, x, condition);
        }
    }

    /**
     * Returns a new array whose element {@code i} is {@code x[indices[i]]}. The elements may be records. An index that is out of
     * bounds fails as it would in a loop that is only enqueued.
     */
    public <A> DeviceArray<A> gather(DeviceArray<A> x, DeviceArray<int[]> indices) {
        try (Job job = Job.returning("gather", queue, relaxed)) {
            return Permutations.gather(job, x, indices);
        }
    }

    /**
     * Sets {@code out[indices[i]]} to {@code x[i]} for each {@code i}. Among elements with the same index, any one wins. The rest is
     * as for {@link #gather}.
     */
    public <A> void scatter(DeviceArray<A> x, DeviceArray<int[]> indices, DeviceArray<A> out) {
        try (Job job = new Job("scatter", queue, relaxed)) {
            Permutations.scatter(job, x, indices, out);
        }
    }

    /**
     * Returns a new array that says for each bin how many of the indices from 0 up to {@code n} are in it. A bin that is out of range
     * fails as an index of that array would in a loop.
     */
    public DeviceArray<int[]> histogram(long n, long bins, Binning bin) {
        try (Job job = Job.returning("histogram", queue, relaxed)) {
            return Histograms.histogram(job, n, bins, bin);
        }
    }

    /** Sorts an array in place, in the order of {@link Arrays#sort(float[])}: negative zero before positive zero, and NaN last. */
    public void sort(DeviceArray<?> keys) {
        try (Job job = new Job("sort", queue, relaxed)) {
            Sorts.sort(job, keys);
        }
    }

    /** Like {@link #sort(DeviceArray)}, and moves each value with its key. Equal keys keep their order. The values may be records. */
    public void sort(DeviceArray<?> keys, DeviceArray<?> values) {
        try (Job job = new Job("sort", queue, relaxed)) {
            Sorts.sort(job, keys, values);
        }
    }

    /**
     * Returns a new array with the indices of the {@code k} greatest elements, the greatest first. Elements compare as in {@link
     * #sort(DeviceArray)}, and among equal ones the lower index comes first.
     */
    public DeviceArray<int[]> topK(DeviceArray<?> x, long k) {
        try (Job job = Job.returning("topK", queue, relaxed)) {
            return TopK.topK(job, x, k);
        }
    }

    /**
     * Adds up the values that have the same key. Keys compare as in {@link #sort(DeviceArray)}, and need not be sorted. The sums are
     * of the values' type, so those of integers wrap around.
     */
    public <K, V> Sums<K, V> sumByKey(DeviceArray<K> keys, DeviceArray<V> values) {
        try (Job job = Job.returning("sumByKey", queue, relaxed)) {
            return SumsByKey.sumByKey(job, keys, values, Sums::new);
        }
    }

    /**
     * Returns a new program whose kernels are the {@link JavaKernel} methods that a class declares, by their names. They are
     * launched, prepared, bound and captured like any others.
     *
     * @throws org.ferrule.error.CompileException if one cannot run on a device, naming the line and what to write instead
     * @throws IllegalArgumentException if the class has no such method
     */
    public Program compile(Class<?> type) {
        return KernelClass.compile(queue.device(), relaxed, type, kernelsOf(type));
    }

    /**
     * Compiles the {@link JavaKernel} methods of a class ahead of time, as {@link org.ferrule.Source#precompile} does for CUDA C.
     * {@link Device#load} makes a program of the result that is like that of {@link #compile}. It needs the class too, and refuses
     * one whose records, enums or constants have changed.
     *
     * @param architectures such as {@code sm_90}
     * @throws org.ferrule.error.CompileException if a method cannot run on a device
     * @throws org.ferrule.error.UnavailableException if NVRTC is not installed
     */
    public static byte[] precompile(Class<?> type, Set<Relax> relaxations, String... architectures) {
        Relaxed relaxed =
                relaxedOf(Objects.requireNonNull(relaxations, "relaxations").toArray(new Relax[0]));
        Library.load();
        return KernelClass.precompile(relaxed, type, kernelsOf(type), architectures);
    }

    private static Relaxed relaxedOf(Relax[] relaxations) {
        boolean rounding = false;
        boolean checks = false;
        for (Relax relax : Objects.requireNonNull(relaxations, "relaxations")) {
            rounding |= Objects.requireNonNull(relax, "A relaxation is null.") == Relax.ROUNDING;
            checks |= relax == Relax.CHECKS;
        }
        return new Relaxed(rounding, checks);
    }

    private static List<Method> kernelsOf(Class<?> type) {
        List<Method> methods = Arrays.stream(
                        Objects.requireNonNull(type, "type").getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(JavaKernel.class))
                .toList();
        if (methods.isEmpty()) {
            throw new IllegalArgumentException(type.getTypeName() + " has no method with the annotation @JavaKernel.");
        }
        return methods;
    }

    @Override
    public String toString() {
        return "Parallel on the " + queue;
    }

    private Reductions.Extreme extreme(String name, DeviceArray<?> x, boolean wantsGreatest) {
        try (Job job = Job.returning(name, queue, relaxed)) {
            return Reductions.extreme(job, x, wantsGreatest);
        }
    }

    private static int iterations(long n) {
        if (n < 0) {
            throw new IllegalArgumentException("A loop cannot have " + n + " iterations.");
        } else if (n > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A loop of " + n
                    + " iterations has more than an int can index. Run it for one slice of the data at a time.");
        }
        return (int) n;
    }
}
