package org.ferrule.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The translations of lambdas on one device. A lambda has one for each use and each set of captured classes.
 *
 * @param <T> what a translation is compiled to
 */
final class Variants<T> {
    /** A translation that fits a call, with the values that its nodes have in that call. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Match<T>(
            Translation translation, T compiled, @Nullable Object[] values) {}

    private record Variant<T>(Object use, Relaxed relaxed, Translation translation, T compiled) {}

    private static final class OfLambda<T> {
        /** Threads that need a new variant of the same lambda take turns, so that it is compiled once. */
        final Lock lock = new ReentrantLock();

        volatile List<Variant<T>> all = List.of();
    }

    private final Map<Class<?>, OfLambda<T>> byClass = new ConcurrentHashMap<>();

    /** The first argument is the lambda. {@code use} is compared by identity. */
    @Nullable
    Match<T> find(Object use, Relaxed relaxed, Object[] arguments) {
        OfLambda<T> known = byClass.get(arguments[0].getClass());
        List<Variant<T>> all = known == null ? List.of() : known.all;
        for (int i = 0; i < all.size(); i++) {
            Variant<T> variant = all.get(i);
            // A record's own equals would add milliseconds to a program's first loop.
            if (variant.use == use
                    && variant.relaxed.rounding() == relaxed.rounding()
                    && variant.relaxed.checks() == relaxed.checks()) {
                @Nullable Object[] values = new Object[variant.translation.nodes.size()];
                if (variant.translation.read(arguments, values) == null) {
                    return new Match<>(variant.translation, variant.compiled, values);
                }
            }
        }
        return null;
    }

    /** Like {@link #find}, but adds variants until one fits. Another thread may be changing what the lambda has captured. */
    Match<T> findOrAdd(
            Object use,
            Relaxed relaxed,
            Object[] arguments,
            Supplier<Translation> translate,
            Function<Translation, T> compile) {
        OfLambda<T> known = byClass.computeIfAbsent(arguments[0].getClass(), it -> new OfLambda<>());
        known.lock.lock();
        try {
            while (true) {
                Match<T> match = find(use, relaxed, arguments);
                if (match != null) {
                    return match;
                }
                Translation translation = translate.get();
                List<Variant<T>> more = new ArrayList<>(known.all);
                more.add(new Variant<>(use, relaxed, translation, compile.apply(translation)));
                known.all = more;
            }
        } finally {
            known.lock.unlock();
        }
    }
}
