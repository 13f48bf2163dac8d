package org.ferrule;

import java.util.LongSummaryStatistics;
import java.util.Map;
import org.ferrule.internal.Resource.Kind;

/**
 * What was open on a {@link Device} at one moment. Views are not counted, and neither is memory that Ferrule keeps for
 * reuse or for work that is pending on closed objects.
 */
public final class DeviceUsage {
    private final Map<Kind, LongSummaryStatistics> open;

    DeviceUsage(Map<Kind, LongSummaryStatistics> open) {
        this.open = open;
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
