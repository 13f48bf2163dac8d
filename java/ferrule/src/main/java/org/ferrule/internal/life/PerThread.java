package org.ferrule.internal.life;

import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/**
 * An object that each thread reuses, and that is made again if the garbage collector has taken it between two uses.
 *
 * <p>A plain {@link ThreadLocal} would not do. Its value would keep Ferrule's class loader for as long as the thread
 * lives, and a server's threads outlive its applications.
 */
public final class PerThread<T> {
    @SuppressWarnings("ThreadLocalUsage") // Each PerThread is in a static field.
    private final ThreadLocal<WeakReference<T>> values = new ThreadLocal<>();

    private final Supplier<T> factory;

    public PerThread(Supplier<T> factory) {
        this.factory = factory;
    }

    /** Returns this thread's object. It stays the same for as long as the caller keeps it reachable. */
    public T get() {
        WeakReference<T> known = values.get();
        T value = known == null ? null : known.get();
        return value != null ? value : create();
    }

    private T create() {
        T value = factory.get();
        values.set(new WeakReference<>(value));
        return value;
    }
}
