package org.ferrule;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.ferrule.internal.interop.CapturedWork;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What a thread is doing inside {@link CommandQueue#capture} or {@link Device#record}. Every method that enqueues work
 * asks {@link #of} whether the work belongs in a graph instead, and every method that a graph could not repeat calls
 * {@link #refuse}.
 */
final class Capture implements CapturedWork {
    /** While this is zero, which is almost always, no thread has to look at its thread-local value. */
    private static final AtomicInteger ACTIVE = new AtomicInteger();

    private static final ThreadLocal<@Nullable Capture> CURRENT = new ThreadLocal<>();

    final Recording recording;
    /** It is null inside {@link Device#record}, which takes only the work that is given to its recorder. */
    private final @Nullable CommandQueue queue;

    private boolean hasWarned;

    private Capture(Recording recording, @Nullable CommandQueue queue) {
        this.recording = recording;
        this.queue = queue;
    }

    /** Runs {@code work} with this thread's work on {@code queue} going into a recording, and returns the graph. */
    static Graph run(Recording recording, @Nullable CommandQueue queue, Runnable work) {
        boolean isWhole = false;
        ACTIVE.incrementAndGet();
        try {
            within(new Capture(recording, queue), () -> {
                work.run();
                return recording;
            });
            isWhole = true;
        } finally {
            ACTIVE.decrementAndGet();
            if (!isWhole) {
                recording.abandon();
            }
        }
        return recording.finish();
    }

    /** Returns false if no thread at all is capturing. */
    static boolean isPossible() {
        return ACTIVE.get() != 0;
    }

    /**
     * Returns the capture that takes this thread's work on a queue, or null if the work is to run. {@code work} names it
     * in messages.
     *
     * @throws IllegalStateException if this thread is capturing another queue
     */
    static @Nullable Capture of(CommandQueue queue, Object work) {
        Capture current = current();
        return current == null ? null : current.taking(queue, work);
    }

    /** Throws if this thread is capturing. {@code action} is the subject of the message. */
    static void refuse(String action) {
        Capture current = current();
        if (current != null && current.queue != null) {
            throw new IllegalStateException(action + " cannot be captured: it would happen once now, and not at each"
                    + " replay. Do it before or after the capture.");
        }
    }

    /** Runs {@code work} now, as if this thread were not capturing. */
    static <T> T outside(Supplier<T> work) {
        return current() == null ? work.get() : within(null, work);
    }

    @Override
    public <A> DeviceArray<A> scratch(Supplier<DeviceArray<A>> make) {
        DeviceArray<A> array = outside(make);
        recording.own(array);
        return array;
    }

    @Override
    public void require(Object owner, Resource resource) {
        recording.require(owner, resource);
    }

    @Override
    public long beginCall() {
        return recording.beginCall();
    }

    @Override
    public void endCall(String name, List<DeviceArray<?>> readOnly, List<DeviceArray<?>> written) {
        recording.endCall(name, readOnly, written);
    }

    private static @Nullable Capture current() {
        return isPossible() ? CURRENT.get() : null;
    }

    private static <T> T within(@Nullable Capture capture, Supplier<T> work) {
        Capture outer = CURRENT.get();
        CURRENT.set(capture);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    private @Nullable Capture taking(CommandQueue target, Object work) {
        if (target == queue) {
            return this;
        } else if (queue != null) {
            throw new IllegalStateException(work + " is given to the " + target + ", while this thread captures another"
                    + " queue. It would run once now, and not at each replay. Give it to the queue that is captured.");
        } else if (!hasWarned) {
            hasWarned = true;
            Library.LOG.log(
                    Level.WARNING,
                    work + " runs now and is left out of the graph, because Device.record takes only the work that is"
                            + " given to its recorder. CommandQueue.capture takes all work on a queue.");
        }
        return null;
    }
}
