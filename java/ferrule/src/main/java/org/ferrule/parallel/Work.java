package org.ferrule.parallel;

import org.ferrule.DeviceArray;

/**
 * What code on a device can do beyond plain Java. Every method throws {@link UnsupportedOperationException} when the JVM runs
 * it.
 *
 * <p>A dimension is a constant: 0, 1 or 2. {@link #barrier}, {@link #local}, and the sums and scans over a group can only be used
 * in a {@link JavaKernel} method, and all work items of a group must reach them together.
 *
 * <p>The atomic operations work on any array, check their index, and return the element's old value. The order in which
 * floats are added is not fixed, so the last bits of such a sum can vary.
 */
@SuppressWarnings({"DoNotCallSuggester", "UnusedVariable"}) // The translator replaces each call.
public final class Work {
    private Work() {}

    /** Returns a device array's elements, which a kernel then reads and writes like a Java array's. */
    public static <A> A elements(DeviceArray<A> array) {
        throw onHost("elements");
    }

    /** Returns this work item's index in the whole grid. */
    public static int globalId(int dimension) {
        throw onHost("globalId");
    }

    /** Returns this work item's index within its group. */
    public static int localId(int dimension) {
        throw onHost("localId");
    }

    /** Returns the index of this work item's group. */
    public static int groupId(int dimension) {
        throw onHost("groupId");
    }

    /** Returns the number of work items along one side of a group. */
    public static int groupSize(int dimension) {
        throw onHost("groupSize");
    }

    /** Returns the number of groups along one side of the grid. */
    public static int groupCount(int dimension) {
        throw onHost("groupCount");
    }

    /** Waits for all work items of the group. What each has stored before is visible to all afterwards. */
    public static void barrier() {
        throw onHost("barrier");
    }

    /** Returns a new array of zeros that the group shares, such as {@code local(float[].class, 256)}. The length is a constant. */
    public static <A> A local(Class<A> type, int length) {
        throw onHost("local");
    }

    /** Adds a value to an element, atomically. */
    public static int atomicAdd(int[] array, int index, int value) {
        throw onHost("atomicAdd");
    }

    /** Adds a value to an element, atomically. */
    public static long atomicAdd(long[] array, int index, long value) {
        throw onHost("atomicAdd");
    }

    /** Adds a value to an element, atomically. */
    public static float atomicAdd(float[] array, int index, float value) {
        throw onHost("atomicAdd");
    }

    /** Adds a value to an element, atomically. */
    public static double atomicAdd(double[] array, int index, double value) {
        throw onHost("atomicAdd");
    }

    /** Replaces an element by the lesser of it and a value, atomically. */
    public static int atomicMin(int[] array, int index, int value) {
        throw onHost("atomicMin");
    }

    /** Replaces an element by the lesser of it and a value, atomically. */
    public static long atomicMin(long[] array, int index, long value) {
        throw onHost("atomicMin");
    }

    /** Replaces an element by the lesser of it and a value, atomically. */
    public static float atomicMin(float[] array, int index, float value) {
        throw onHost("atomicMin");
    }

    /** Replaces an element by the lesser of it and a value, atomically. */
    public static double atomicMin(double[] array, int index, double value) {
        throw onHost("atomicMin");
    }

    /** Replaces an element by the greater of it and a value, atomically. */
    public static int atomicMax(int[] array, int index, int value) {
        throw onHost("atomicMax");
    }

    /** Replaces an element by the greater of it and a value, atomically. */
    public static long atomicMax(long[] array, int index, long value) {
        throw onHost("atomicMax");
    }

    /** Replaces an element by the greater of it and a value, atomically. */
    public static float atomicMax(float[] array, int index, float value) {
        throw onHost("atomicMax");
    }

    /** Replaces an element by the greater of it and a value, atomically. */
    public static double atomicMax(double[] array, int index, double value) {
        throw onHost("atomicMax");
    }

    /** Replaces an element by {@code value} if it is {@code expected}, atomically. */
    public static int compareAndExchange(int[] array, int index, int expected, int value) {
        throw onHost("compareAndExchange");
    }

    /** Replaces an element by {@code value} if it is {@code expected}, atomically. */
    public static long compareAndExchange(long[] array, int index, long expected, long value) {
        throw onHost("compareAndExchange");
    }

    /** Returns the sum of the values of all the group's work items. */
    public static int groupSum(int value) {
        throw onHost("groupSum");
    }

    /** Returns the sum of the values of all the group's work items. */
    public static long groupSum(long value) {
        throw onHost("groupSum");
    }

    /** Returns the sum of the values of all the group's work items. */
    public static float groupSum(float value) {
        throw onHost("groupSum");
    }

    /** Returns the sum of the values of all the group's work items. */
    public static double groupSum(double value) {
        throw onHost("groupSum");
    }

    /** Returns the sum of the group's values up to and including this work item's. Dimension 0 counts fastest. */
    public static int groupScan(int value) {
        throw onHost("groupScan");
    }

    /** Returns the sum of the group's values up to and including this work item's. Dimension 0 counts fastest. */
    public static long groupScan(long value) {
        throw onHost("groupScan");
    }

    /** Returns the sum of the group's values up to and including this work item's. Dimension 0 counts fastest. */
    public static float groupScan(float value) {
        throw onHost("groupScan");
    }

    /** Returns the sum of the group's values up to and including this work item's. Dimension 0 counts fastest. */
    public static double groupScan(double value) {
        throw onHost("groupScan");
    }

    private static UnsupportedOperationException onHost(String method) {
        return new UnsupportedOperationException(
                "Work." + method
                        + " can only run on a device. Call it from a lambda of Parallel.forEach, or from a @JavaKernel method.");
    }
}
