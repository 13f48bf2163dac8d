package org.ferrule.internal.algorithm;

import org.ferrule.Grid;

/**
 * How a kernel divides a tile among its work items.
 *
 * @param group the work items in a group
 * @param items the elements of a tile that each work item has
 * @param residentGroups how many groups CUDA's compiler must leave registers for in one multiprocessor, or 0 to let it choose
 */
record Shape(int group, int items, int residentGroups) {
    /** Up to this size, a group of the usual size has room in local memory for a tile and for its scan. */
    private static final int LARGE_BYTES = 48;

    int tile() {
        return group * items;
    }

    Grid grid(long groups) {
        return Grid.ofGroups(groups).inGroupsOf(group);
    }

    /** Returns a shape whose tile of larger elements takes no more memory than this one's does with those of 4 bytes. */
    Shape forBytes(int bytes) {
        int fewer = Math.max(1, items * Integer.BYTES / Math.max(bytes, Integer.BYTES));
        return new Shape(bytes > LARGE_BYTES ? Math.min(group, 32) : group, fewer, residentGroups);
    }
}
