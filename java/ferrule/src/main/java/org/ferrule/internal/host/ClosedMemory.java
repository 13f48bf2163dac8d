package org.ferrule.internal.host;

import org.ferrule.internal.life.Resource;

/**
 * Counts closed buffers whose pages cannot be given back before they are collected, as with an OpenCL GPU's pinned memory.
 *
 * <p>Such a buffer is small on the heap, so the collector sees no reason to run. This asks it to, as the JDK does for
 * direct buffers.
 */
final class ClosedMemory {
    private static final long ALLOWANCE =
            Math.max(64 << 20, Math.min(Runtime.getRuntime().maxMemory() / 4, 256 << 20));

    // Both are guarded by the class.
    private static long resident;
    private static long nextCollectionAt = ALLOWANCE;

    private ClosedMemory() {}

    /** Counts bytes until an object is collected. */
    static void add(Object holder, long bytes) {
        Resource.CLEANER.register(holder, () -> remove(bytes));
        if (exceedsAllowance(bytes)) {
            System.gc();
        }
    }

    private static synchronized boolean exceedsAllowance(long bytes) {
        resident += bytes;
        if (resident < nextCollectionAt) {
            return false;
        }
        // What the program still refers to survives the collection, and must not cause the next one.
        nextCollectionAt = resident + ALLOWANCE;
        return true;
    }

    private static synchronized void remove(long bytes) {
        resident -= bytes;
        nextCollectionAt = Math.min(nextCollectionAt, resident + ALLOWANCE);
    }
}
