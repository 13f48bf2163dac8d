package org.ferrule.internal.life;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Ferrule's Java threads. Each ends soon after its work, because a live thread would keep Ferrule's class loader. */
public final class Daemons {
    /** How long a thread waits for more work before it ends. */
    static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private Daemons() {}

    /** Returns a thread that has not been started, and that inherits nothing of the application. */
    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }

    /** Returns an executor that runs its tasks one by one, and has a thread only while there are any. */
    static Executor onDemand(String name) {
        return new ThreadPoolExecutor(
                0, 1, LINGER_NANOS, TimeUnit.NANOSECONDS, new LinkedBlockingQueue<>(), work -> create(name, work));
    }
}
