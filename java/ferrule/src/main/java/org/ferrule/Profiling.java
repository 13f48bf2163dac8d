package org.ferrule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.jni.NativeProfile;
import org.ferrule.internal.jni.NativeQueue;
import org.ferrule.internal.life.Completion;

/** A profile that is running. The engine times the work, and this collects the ranges. */
final class Profiling {
    /** It has no lambdas, since linking one for the first time would add a millisecond to what it measures. */
    private static final class Call implements Runnable {
        private final CommandQueue queue;
        private final String name;
        private final long handle;
        private final long start;

        Call(CommandQueue queue, String name) {
            this.queue = queue;
            this.name = name;
            this.handle = queue.acquire();
            try {
                this.start = NativeQueue.mark(handle, true);
            } catch (RuntimeException e) {
                queue.release();
                throw e;
            }
        }

        @Override
        public void run() {
            try {
                NativeProfile.addSince(handle, start, name);
            } finally {
                NativeQueue.freeEvent(start);
                queue.release();
            }
        }
    }

    private static final int MOST_RANGES = 1_000_000;
    private static final int WORDS_OF_AN_INTERVAL = 6;

    /** The profile's start, as {@link System#nanoTime} has it. */
    private final long start;

    // Guarded by this.
    private final List<Trace.Range> ranges = new ArrayList<>();

    private Profiling(long profiler) {
        this.start = System.nanoTime() - NativeProfile.now(profiler);
    }

    /** The caller holds a use of the device, whose handle is {@code handle}. */
    static Profile run(Device device, long handle, Runnable work) {
        long profiler = NativeProfile.start(handle);
        try {
            Profiling profiling = new Profiling(profiler);
            device.profiling = profiling;
            try {
                work.run();
            } finally {
                device.profiling = null;
                NativeProfile.stop(handle);
            }
            // The engine would wait too, but could not be interrupted.
            Completion.ofPending(handle, Completion::await);
            return profiling.read(device, NativeProfile.take(profiler));
        } finally {
            NativeProfile.freeProfiler(profiler);
        }
    }

    /** Starts to time the work that other code puts on a queue, and returns what ends that. */
    static Runnable time(CommandQueue queue, String name) {
        return queue.device().profiling == null ? () -> {} : new Call(queue, name);
    }

    /** Takes a range that ends now. {@code begun} is by {@link System#nanoTime}. */
    synchronized void add(String name, long begun) {
        if (ranges.size() < MOST_RANGES) {
            ranges.add(new Trace.Range(
                    name,
                    Math.max(0, begun - start),
                    System.nanoTime() - start,
                    NativeProfile.threadNumber(),
                    Thread.currentThread().getName()));
        }
    }

    /** Frees the engine's profile. */
    private synchronized Profile read(Device device, long profile) {
        try {
            String[] names = NativeProfile.names(profile);
            long[] totals = NativeProfile.totals(profile);
            List<Profile.Row> rows = new ArrayList<>();
            for (int i = 0; i < names.length; i++) {
                rows.add(new Profile.Row(names[i], totals[2 * i], Duration.ofNanos(totals[2 * i + 1])));
            }
            long[] words = NativeProfile.intervals(profile);
            List<Trace.Interval> intervals = new ArrayList<>();
            for (int at = 0; at < words.length; at += WORDS_OF_AN_INTERVAL) {
                intervals.add(new Trace.Interval(
                        names[(int) words[at]],
                        words[at + 1],
                        words[at + 2],
                        words[at + 3],
                        words[at + 4],
                        words[at + 5]));
            }
            return new Profile(rows, new Trace(device.info().toString(), intervals, ranges));
        } finally {
            NativeProfile.free(profile);
        }
    }
}
