package org.ferrule;

import java.util.LongSummaryStatistics;
import java.util.Map;
import org.ferrule.internal.life.Resource.Kind;

/**
 * What was open on a {@link Device} at one moment. Views are not counted.
 */
public final class DeviceUsage {
    private final Map<Kind, LongSummaryStatistics> open;
    private final long pooledBytes;

    DeviceUsage(Map<Kind, LongSummaryStatistics> open, long pooledBytes) {
        this.open = open;
        this.pooledBytes = pooledBytes;
    }

    /** Returns the number of arrays. */
    public long arrays() {
        return of(Kind.ARRAY).getCount();
    }

    /** Returns the number of images. */
    public long images() {
        return of(Kind.IMAGE).getCount();
    }

    /** Returns the bytes in all arrays and images. */
    public long deviceBytes() {
        return of(Kind.ARRAY).getSum() + of(Kind.IMAGE).getSum();
    }

    /** Returns the bytes of closed arrays that are kept for new ones. {@link Device#trim} gives them back. */
    public long pooledBytes() {
        return pooledBytes;
    }

    /** Returns the number of buffers from {@link Device#allocatePinned}. */
    public long pinnedBuffers() {
        return of(Kind.HOST_BUFFER).getCount();
    }

    /** Returns the bytes in those buffers. */
    public long pinnedBytes() {
        return of(Kind.HOST_BUFFER).getSum();
    }

    /** Returns the number of programs. */
    public long programs() {
        return of(Kind.PROGRAM).getCount();
    }

    /** Returns the number of queues besides the default one. */
    public long queues() {
        return of(Kind.QUEUE).getCount();
    }

    /** Lists what is open, so it is the same again once all that was made has been closed. */
    @Override
    public String toString() {
        return "arrays: " + arrays() + ", images: " + images() + ", device bytes: " + deviceBytes()
                + ", pinned buffers: " + pinnedBuffers() + ", pinned bytes: " + pinnedBytes() + ", programs: "
                + programs() + ", queues: " + queues();
    }

    private LongSummaryStatistics of(Kind kind) {
        return open.getOrDefault(kind, new LongSummaryStatistics());
    }
}
