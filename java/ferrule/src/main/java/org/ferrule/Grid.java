package org.ferrule;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.ferrule.internal.launch.Launch;
import org.jspecify.annotations.Nullable;

/**
 * How many work items a launch runs, in one to three dimensions. It is immutable, and means the same on both back ends.
 *
 * <p>Work items run in groups, which CUDA calls blocks. Without {@link #inGroupsOf}, their size is chosen from the
 * kernel's own limits. A grid with a side of zero runs nothing.
 */
public final class Grid {
    /** What the sides count, in the order of the engine's {@code Extent}. */
    private enum Extent {
        COVERING("covering"),
        EXACTLY("exactly"),
        GROUPS("ofGroups");

        final String factory;

        Extent(String factory) {
            this.factory = factory;
        }
    }

    /**
     * Recent grids by a hash, so that a loop which asks for the same grid again and again allocates none. A grid's fields are
     * final, so threads may race on an entry.
     */
    private static final @Nullable Grid[] RECENT = new Grid[64];

    private static final int USUAL_GROUP = 256;

    private final Extent extent;
    private final int dimensions;
    private final long x;
    private final long y;
    private final long z;
    // Zero where the kernel's limits decide.
    private final int groupX;
    private final int groupY;
    private final int groupZ;
    private final boolean isCooperative;

    private Grid(
            Extent extent,
            int dimensions,
            long x,
            long y,
            long z,
            int groupX,
            int groupY,
            int groupZ,
            boolean isCooperative) {
        this.isCooperative = isCooperative;
        this.extent = extent;
        this.dimensions = dimensions;
        this.x = x;
        this.y = y;
        this.z = z;
        this.groupX = groupX;
        this.groupY = groupY;
        this.groupZ = groupZ;
    }

    private static Grid of(Extent extent, int dimensions, long x, long y, long z) {
        Grid grid = recent(extent, dimensions, x, y, z, 0, 0, 0);
        if ((x | y | z) < 0) {
            throw new IllegalArgumentException(grid + " has a negative side.");
        }
        return grid;
    }

    /** Returns at least {@code x} work items, rounded up to whole groups. The kernel must test its index. */
    public static Grid covering(long x) {
        return of(Extent.COVERING, 1, x, 1, 1);
    }

    /** Like {@link #covering(long)}, in two dimensions. */
    public static Grid covering(long x, long y) {
        return of(Extent.COVERING, 2, x, y, 1);
    }

    /** Like {@link #covering(long)}, in three dimensions. */
    public static Grid covering(long x, long y, long z) {
        return of(Extent.COVERING, 3, x, y, z);
    }

    /** Returns exactly {@code x} work items. A group size that is given must divide the number. */
    public static Grid exactly(long x) {
        return of(Extent.EXACTLY, 1, x, 1, 1);
    }

    /** Like {@link #exactly(long)}, in two dimensions. */
    public static Grid exactly(long x, long y) {
        return of(Extent.EXACTLY, 2, x, y, 1);
    }

    /** Like {@link #exactly(long)}, in three dimensions. */
    public static Grid exactly(long x, long y, long z) {
        return of(Extent.EXACTLY, 3, x, y, z);
    }

    /** Returns {@code x} groups. */
    public static Grid ofGroups(long x) {
        return of(Extent.GROUPS, 1, x, 1, 1);
    }

    /** Like {@link #ofGroups(long)}, in two dimensions. */
    public static Grid ofGroups(long x, long y) {
        return of(Extent.GROUPS, 2, x, y, 1);
    }

    /** Like {@link #ofGroups(long)}, in three dimensions. */
    public static Grid ofGroups(long x, long y, long z) {
        return of(Extent.GROUPS, 3, x, y, z);
    }

    /** Returns this grid with {@code x} work items in a group. Along any further dimension, a group has one. */
    public Grid inGroupsOf(int x) {
        return grouped(1, x, 1, 1);
    }

    /** Like {@link #inGroupsOf(int)}, in two dimensions. */
    public Grid inGroupsOf(int x, int y) {
        return grouped(2, x, y, 1);
    }

    /** Like {@link #inGroupsOf(int)}, in three dimensions. */
    public Grid inGroupsOf(int x, int y, int z) {
        return grouped(3, x, y, z);
    }

    /**
     * Returns this grid for a kernel that synchronises all its work items, as CUDA's {@code grid.sync()} does. A launch is
     * refused if the device cannot run all groups at once, and on OpenCL.
     */
    public Grid cooperative() {
        return new Grid(extent, dimensions, x, y, z, groupX, groupY, groupZ, true);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Grid grid && parts().equals(grid.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    /** Returns the calls that make this grid. */
    @Override
    public String toString() {
        String grid = "Grid." + extent.factory + sides(dimensions, x, y, z);
        String group = groupX == 0 ? "" : ".inGroupsOf" + sides(dimensions, groupX, groupY, groupZ);
        return grid + group + (isCooperative ? ".cooperative()" : "");
    }

    @SuppressWarnings("EnumOrdinal")
    void addTo(Launch launch) {
        if (!launch.hasGrid(this)) {
            launch.grid(extent.ordinal(), dimensions, x, y, z, groupX, groupY, groupZ, isCooperative);
        }
    }

    /** Returns the most work items along one side, before any rounding up. A group that is left open counts as a usual one. */
    double longestSide() {
        if (extent != Extent.GROUPS) {
            return (double) Math.max(x, Math.max(y, z));
        }
        int usual = groupX == 0 ? USUAL_GROUP : 0;
        return Math.max(
                (double) x * (groupX + usual), Math.max((double) y * (groupY + usual), (double) z * (groupZ + usual)));
    }

    /** Returns the number of work items in a group, or 0 if that is left open. */
    long groupSize() {
        return Math.min((long) groupX * groupY, Integer.MAX_VALUE) * groupZ;
    }

    private List<Object> parts() {
        return List.of(extent, dimensions, x, y, z, groupX, groupY, groupZ, isCooperative);
    }

    private Grid grouped(int given, int width, int height, int depth) {
        if (width < 1 || height < 1 || depth < 1 || given > dimensions) {
            throw new IllegalArgumentException(this + " cannot have groups of " + sides(given, width, height, depth)
                    + ". A group has sides of at least 1, and no more sides than its grid.");
        }
        Grid grouped = recent(extent, dimensions, x, y, z, width, height, depth);
        return isCooperative ? grouped.cooperative() : grouped;
    }

    @SuppressWarnings("EnumOrdinal")
    private static Grid recent(
            Extent extent, int dimensions, long x, long y, long z, int groupX, int groupY, int groupZ) {
        long mixed = (((x * 31 + y) * 31 + z) * 31 + groupX) * 4 + extent.ordinal();
        int slot = (int) ((mixed * 0x9e3779b97f4a7c15L) >>> 58);
        Grid known = RECENT[slot];
        if (known != null
                && known.extent == extent
                && known.dimensions == dimensions
                && known.x == x
                && known.y == y
                && known.z == z
                && known.groupX == groupX
                && known.groupY == groupY
                && known.groupZ == groupZ) {
            return known;
        }
        Grid grid = new Grid(extent, dimensions, x, y, z, groupX, groupY, groupZ, false);
        RECENT[slot] = grid;
        return grid;
    }

    private static String sides(int count, long... sides) {
        return Arrays.stream(sides, 0, count).mapToObj(Long::toString).collect(Collectors.joining(", ", "(", ")"));
    }
}
