package org.ferrule;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A profile's timeline, and its form in Chrome's trace format. Times are in nanoseconds from the profile's start. */
final class Trace {
    /**
     * One piece of work on the device.
     *
     * @param queue is 0 for a blocking copy
     * @param given when the host gave the work
     * @param thread the engine's number for the thread that did
     */
    record Interval(String name, long queue, long start, long nanos, long given, long thread) {}

    /** A range on the host. {@code threadName} names its track. */
    record Range(String name, long start, long end, long thread, String threadName) {}

    // The format groups its tracks by process.
    private static final int HOST = 1;
    private static final int DEVICE = 2;

    private final String device;
    /** They are in the order in which they were given. */
    private final List<Interval> intervals;

    private final List<Range> ranges;

    Trace(String device, List<Interval> intervals, List<Range> ranges) {
        this.device = device;
        this.intervals = intervals.stream()
                .sorted(Comparator.comparingLong(Interval::given))
                .toList();
        this.ranges = List.copyOf(ranges);
    }

    void write(Writer out) throws IOException {
        out.write("{\"traceEvents\": [\n" + naming("process_name", HOST, 0, "Host"));
        out.write(",\n" + naming("process_name", DEVICE, 0, device));
        Tracks tracks = new Tracks(out);
        List<Long> queues = new ArrayList<>();
        for (Interval it : intervals) {
            if (it.queue != 0 && !queues.contains(it.queue)) {
                queues.add(it.queue);
            }
            // The copies of one thread never overlap, as the entries of a track must not.
            String track = it.queue == 0 ? "Blocking copies" : "Queue " + (queues.indexOf(it.queue) + 1);
            tracks.add(DEVICE, track, it.queue == 0 ? it.thread : 0, it.name, it.start, it.nanos);
        }
        for (Range range : ranges) {
            tracks.add(HOST, range.threadName, range.thread, range.name, range.start, range.end - range.start);
            addWorkOf(range, tracks);
        }
        out.write("\n]}\n");
    }

    /** The host only enqueues work, so the device runs it later. This shows the range a second time, around that. */
    private void addWorkOf(Range range, Tracks tracks) throws IOException {
        long start = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;
        for (int i = firstGivenFrom(range.start); i < intervals.size() && intervals.get(i).given <= range.end; i++) {
            Interval it = intervals.get(i);
            if (it.thread == range.thread) {
                start = Math.min(start, it.start);
                end = Math.max(end, it.start + it.nanos);
            }
        }
        if (start <= end) {
            tracks.add(DEVICE, "Ranges of " + range.threadName, range.thread, range.name, start, end - start);
        }
    }

    private int firstGivenFrom(long time) {
        int low = 0;
        for (int high = intervals.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (intervals.get(middle).given < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Writes entries, and names each track before its first. */
    private static final class Tracks {
        private final Writer out;
        private final Map<List<?>, Integer> numbers = new HashMap<>();

        Tracks(Writer out) {
            this.out = out;
        }

        /** {@code thread} tells tracks of one name apart. */
        void add(int process, String track, long thread, String name, long start, long nanos) throws IOException {
            int known = numbers.size();
            int number = numbers.computeIfAbsent(List.of(process, track, thread), it -> known + 1);
            if (number > known) {
                out.write(",\n" + naming("thread_name", process, number, track));
            }
            out.write(",\n{\"ph\": \"X\", \"name\": " + quoted(name) + ", \"pid\": " + process + ", \"tid\": " + number
                    + ", \"ts\": " + micros(start) + ", \"dur\": " + micros(nanos) + "}");
        }
    }

    private static String naming(String what, int process, int track, String name) {
        return "{\"ph\": \"M\", \"name\": \"" + what + "\", \"pid\": " + process + ", \"tid\": " + track
                + ", \"args\": {\"name\": " + quoted(name) + "}}";
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    /** Half of a surrogate pair is escaped too, since it has no form in UTF-8. */
    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        text.codePoints().forEach(letter -> {
            if (letter < ' ' || letter == '"' || letter == '\\' || Character.getType(letter) == Character.SURROGATE) {
                json.append(String.format(Locale.ROOT, "\\u%04x", letter));
            } else {
                json.appendCodePoint(letter);
            }
        });
        return json.append('"').toString();
    }
}
