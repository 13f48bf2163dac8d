package org.ferrule.internal.host;

import java.lang.ref.Reference;
import java.util.function.LongUnaryOperator;
import org.ferrule.internal.failure.Marks;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;

/**
 * The asynchronous copies from and to one {@link HostMemory}. The engine keeps them in the order of work, beside the work
 * on arrays. This class only saves an access the native call while no copy can be pending.
 */
public final class HostHistory {
    /** What asynchronous downloads have brought from kernels that may have failed. */
    private final Marks marks = new Marks();
    /** It is 0 until the first copy. */
    private volatile long handle;

    // These are not volatile, so that a loop of accessors reads them once. An access that is meant to follow a copy is
    // ordered after the call that started it, and a stale value of `settled` only costs a native call.
    private int started;
    private int settled;

    HostHistory() {}

    /** Returns the engine's history, which lasts while this is reachable. */
    public long handle() {
        return handle != 0 ? handle : create();
    }

    public Marks marks() {
        return marks;
    }

    /** Takes note that a copy has entered the engine's history. */
    public synchronized void noteCopy() {
        started++;
    }

    /** Waits for the copies of other devices that a copy by this one conflicts with, since no queue can wait for them. */
    public void awaitOtherDevices(long device, long offset, long bytes, boolean write) {
        if (started != settled) {
            parkWhile(history -> NativeHost.copyElsewhere(history, device, offset, bytes, write));
        }
    }

    /** Waits for the copies that an access by the host conflicts with. */
    void await(long offset, long bytes, boolean write) {
        if (started != settled) {
            awaitCopies(offset, bytes, write);
        }
    }

    /** Frees a handle of the memory when its copies are done, and first gives the pages back if asked to. */
    void release(long memory, boolean discard) {
        try {
            NativeHost.release(memory, handle, discard);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void awaitCopies(long offset, long bytes, boolean write) {
        int seen = started;
        try {
            parkWhile(history -> NativeHost.copyBefore(history, offset, bytes, write));
            if (write) {
                marks.clear(offset, offset + bytes);
            } else {
                marks.check(offset, offset + bytes);
            }
            if (marks.isEmpty() && NativeHost.isIdle(handle())) {
                settled = seen;
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void parkWhile(LongUnaryOperator pendingCopy) {
        try {
            Completion.parkWhile(() -> pendingCopy.applyAsLong(handle()));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private synchronized long create() {
        if (handle == 0) {
            long created = NativeHost.newHistory();
            Resource.CLEANER.register(this, () -> NativeHost.freeHistory(created));
            handle = created;
        }
        return handle;
    }
}
