package org.ferrule.internal.call;

import java.lang.System.Logger.Level;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** A callback that C can reach. C knows it by an id that is never used again, so a late call finds nothing. */
final class Callback {
    /** What C gets in place of a result. It cancels a compilation, and fails a recapture. */
    private static final long FAILED = 1;

    private static final AtomicLong IDS = new AtomicLong();
    private static final Map<Long, Supplier<@Nullable Callback>> BY_ID = new ConcurrentHashMap<>();

    private enum Lifetime {
        ONCE,
        HELD,
        SYNCHRONOUS
    }

    private final long id = IDS.incrementAndGet();
    private final Upcall upcall;
    private final Lifetime lifetime;
    private @Nullable Throwable thrown;

    private Callback(Upcall upcall, Lifetime lifetime) {
        this.upcall = upcall;
        this.lifetime = lifetime;
        if (lifetime != Lifetime.SYNCHRONOUS) {
            Library.keepLoaded();
        }
    }

    /** It lasts until it has been called, or the call that passes it has failed. */
    static Callback once(Upcall upcall) {
        Callback callback = new Callback(upcall, Lifetime.ONCE);
        BY_ID.put(callback.id, () -> callback);
        return callback;
    }

    /** It lasts as long as a call, a struct or a hold refers to it. */
    static Callback held(Upcall upcall) {
        Callback callback = new Callback(upcall, Lifetime.HELD);
        long id = callback.id;
        BY_ID.put(id, new WeakReference<>(callback)::get);
        Resource.CLEANER.register(callback, () -> BY_ID.remove(id));
        return callback;
    }

    /** It runs on the caller's thread during the call, and has no user data. */
    static Callback synchronous(Upcall upcall) {
        return new Callback(upcall, Lifetime.SYNCHRONOUS);
    }

    /** It lasts until it is replaced. Its id is a negative number that its C function has built in. */
    static void sole(long id, @Nullable Upcall upcall) {
        Callback callback = upcall == null ? null : new Callback(upcall, Lifetime.HELD);
        BY_ID.put(id, () -> callback);
    }

    /** Called by the native library, on any thread. */
    static long dispatch(long id, long a, long b, long c, long d, long e) {
        Callback callback = id == 0
                ? Call.currentCallback()
                : BY_ID.getOrDefault(id, () -> null).get();
        // Oclgrind passes a context's callback no user data, and that must not reach another.
        if (callback == null || (id == 0 && callback.lifetime != Lifetime.SYNCHRONOUS)) {
            Library.LOG.log(Level.DEBUG, "A driver called a callback that it had given up.");
            return FAILED;
        }
        return callback.invoke(new Upcall.Frame(a, b, c, d, e));
    }

    long id() {
        return id;
    }

    void afterCall(boolean succeeded) {
        if (lifetime == Lifetime.ONCE && !succeeded) {
            BY_ID.remove(id);
        }
        if (thrown instanceof RuntimeException unchecked) {
            throw unchecked;
        } else if (thrown != null) {
            throw new FerruleException("A callback failed.", thrown);
        }
    }

    private long invoke(Upcall.Frame frame) {
        if (lifetime == Lifetime.ONCE) {
            BY_ID.remove(id);
        }
        try (frame) {
            return upcall.invoke(frame);
        } catch (Throwable failure) {
            if (lifetime != Lifetime.SYNCHRONOUS) {
                Library.LOG.log(Level.WARNING, "A callback threw an exception, which its driver cannot take.", failure);
            } else if (thrown == null) {
                thrown = failure;
            }
            return FAILED;
        }
    }
}
