package org.ferrule;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;

/** A use of each of some arrays, with the words by which the engine is told their ranges. */
final class Regions implements AutoCloseable {
    /** The handle, the offset and the size of each array. Those that are only read come first. */
    final long[] words;

    final int readOnlyCount;
    final List<DeviceArray<?>> arrays;

    Regions(List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
        readOnlyCount = readOnly.size();
        arrays = new ArrayList<>(readOnlyCount + written.size());
        words = new long[3 * (readOnlyCount + written.size())];
        try {
            readOnly.forEach(this::add);
            written.forEach(this::add);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    Flow flow() {
        List<Span> spans = arrays.stream().map(array -> array.span).toList();
        return new Flow(spans, spans.subList(readOnlyCount, spans.size()), List.of(), null);
    }

    /** Ends the uses. It must be called once. */
    @Override
    public void close() {
        arrays.forEach(DeviceArray::release);
    }

    private void add(DeviceArray<?> array) {
        int at = 3 * arrays.size();
        words[at] = array.acquire();
        words[at + 1] = array.offset();
        words[at + 2] = array.byteSize();
        arrays.add(array);
    }
}
