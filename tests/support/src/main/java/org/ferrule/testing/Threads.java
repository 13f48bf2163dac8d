package org.ferrule.testing;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs work on several threads at once. */
public final class Threads {
    private Threads() {}

    /** Gives each thread its index, waits for all, and throws what the first one threw. */
    public static void run(int count, IntConsumer work) {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(index -> CompletableFuture.runAsync(() -> work.accept(index), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            threads.shutdown();
        }
    }
}
