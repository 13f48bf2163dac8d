package org.ferrule.benchmarks;

import java.lang.foreign.MemorySegment;

/** Hand-written calls through {@code java.lang.foreign}. */
abstract class ForeignPeer extends Peer {
    ForeignPeer(Baseline baseline) {
        super("FFM", baseline);
    }

    /** Returns the driver's status. */
    abstract int copy(MemorySegment host, long bytes, boolean upload) throws Throwable;

    @Override
    final void copyPinned(long bytes, boolean upload) {
        checkedCopy(MemorySegment.ofAddress(handles.pinned()), bytes, upload);
    }

    @Override
    final void copy(float[] array, boolean upload) {
        checkedCopy(MemorySegment.ofArray(array), 4L * array.length, upload);
    }

    private void checkedCopy(MemorySegment host, long bytes, boolean upload) {
        try {
            check(copy(host, bytes, upload));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
