package org.ferrule.internal.algorithm;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.ferrule.Program;
import org.ferrule.Source;
import org.jspecify.annotations.Nullable;

/**
 * The numbers by which the algorithms' kernels are shaped for one kind of device. Those for GPUs were measured on an H100.
 *
 * @param usual the shape of most kernels, for elements of 4 bytes
 * @param fewestRuns how many runs it takes to keep the device busy. A short input is cut into runs of less than a tile for that.
 * @param mostRuns the limit on runs, whose totals every group may have to combine
 * @param sort the shape of a sort, for keys of 4 bytes
 * @param sortWithValues the same where values of 4 bytes are moved with the keys
 * @param singlePassScan the shape of a scan in one pass, or null where a group must not wait for another
 * @param scansInOneRun whether running sums are left to one work item, which needs no first pass
 * @param longestInput the most elements that an algorithm takes
 */
record Tuning(
        Shape usual,
        int fewestRuns,
        int mostRuns,
        Shape sort,
        Shape sortWithValues,
        @Nullable Shape singlePassScan,
        boolean scansInOneRun,
        long longestInput) {
    /** A mask of {@code mark.cl} has this many bits, so the usual shape has as many items. */
    static final int ITEMS = 16;

    private static final Shape GROUPS = new Shape(256, ITEMS, 0);
    private static final Shape SMALL_GROUPS = new Shape(32, ITEMS, 0);
    private static final Shape ALONE = new Shape(1, ITEMS, 0);
    private static final long UNLIMITED = Long.MAX_VALUE;
    /** OpenCL promises this much on any GPU, and no kernel of this package needs more. */
    private static final long LEAST_LOCAL_BYTES = 32 << 10;

    static final Tuning CUDA = new Tuning(
            GROUPS, 512, 4096, new Shape(512, 16, 2), new Shape(512, 20, 1), new Shape(256, 32, 6), false, UNLIMITED);
    static final Tuning GPU = new Tuning(GROUPS, 512, 4096, GROUPS, GROUPS, null, false, UNLIMITED);

    /**
     * Mesa 22.3 allows a kernel only groups of 32. Its llvmpipe also ends a work item after 65535 rounds of its loops, without a word,
     * and a longer input than this could need more.
     */
    private static final Tuning OLD_MESA = new Tuning(SMALL_GROUPS, 64, 8192, ALONE, ALONE, null, false, 1 << 28);

    static Tuning of(Device device) {
        DeviceInfo info = device.info();
        if (info.backend() == Backend.CUDA) {
            return CUDA;
        }
        // The work items of llvmpipe are the lanes of vectors, so it is like a GPU.
        boolean likesGroups = info.kind() != DeviceInfo.Kind.CPU || info.name().contains("llvmpipe");
        int group = likesGroups && info.localMemory() >= LEAST_LOCAL_BYTES ? largestGroup(device) : 1;
        if (group >= SMALL_GROUPS.group()) {
            return group >= GROUPS.group() ? GPU : OLD_MESA;
        }
        // With several runs for each core, one that is busy with something else holds up little.
        int runs = 8 * info.computeUnits();
        // Two cores need as long for two passes as one core does for one.
        return new Tuning(ALONE, runs, runs, ALONE, ALONE, null, info.computeUnits() <= 2, UNLIMITED);
    }

    /** Cuts {@code count} elements into runs for kernels of a shape. */
    Runs runs(long count, Shape shape) {
        long step = Math.max(shape.group(), shape.items());
        long shortest = Math.min(shape.tile(), Runs.roundUp(Runs.divideUp(count, fewestRuns), step));
        long needed = Runs.divideUp(count, mostRuns);
        return Runs.of(count, needed <= shortest ? shortest : Runs.roundUp(needed, shape.tile()));
    }

    /** Like {@link #runs}, for a kernel in which each group ends by adding to the same few places in memory. */
    Runs fewRuns(long count, Shape shape) {
        long needed = Runs.divideUp(count, Math.max(fewestRuns, mostRuns / 8));
        return Runs.of(count, Runs.roundUp(needed, shape.tile()));
    }

    /** Asks a kernel, since a device may state a limit that it grants to none. */
    private static int largestGroup(Device device) {
        try (Program probe =
                device.compile(Source.of("kernel void probe(global int* x) { x[get_global_id(0)] = 0; }"))) {
            return probe.kernel("probe").maxGroupSize();
        }
    }
}
