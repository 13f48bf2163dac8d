package org.ferrule.internal.jni;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Exercises what HotSpot does through signals. Where a driver has taken those over, this gives problems or a crash. */
public final class JvmHealth {
    // Volatile, so that no compiler knows their values.
    private static volatile int zero;
    private static volatile int @Nullable [] nothing;
    private static volatile boolean isCollecting;

    private JvmHealth() {}

    /** Returns a sentence for each thing that does not behave as in any JVM. */
    @SuppressWarnings("NullAway") // The null dereference is the test.
    public static List<String> problems() throws InterruptedException {
        List<String> problems = new ArrayList<>();
        // The division comes first, because a driver's handler of another signal can put the JVM's handlers back.
        expect(ArithmeticException.class, "7 / 0", () -> 7 / zero, problems);
        expect(NullPointerException.class, "A null dereference", () -> nothing.length, problems);
        expect(StackOverflowError.class, "An endless recursion", () -> descend(0), problems);
        collectWhileAThreadSpins();
        return problems;
    }

    private static void expect(Class<? extends Throwable> type, String what, IntSupplier work, List<String> problems) {
        try {
            problems.add(what + " gave " + work.getAsInt() + " instead of throwing " + type.getSimpleName() + ".");
        } catch (RuntimeException | StackOverflowError e) {
            if (!type.isInstance(e)) {
                problems.add(what + " threw " + e + ".");
            }
        }
    }

    private static int descend(int depth) {
        return zero == 0 ? descend(depth + 1) + 1 : depth;
    }

    /** The collector stops a compiled loop by making it fault. */
    private static void collectWhileAThreadSpins() throws InterruptedException {
        isCollecting = true;
        Thread spinner = new Thread(() -> {
            while (isCollecting) {
                Thread.onSpinWait();
            }
        });
        spinner.start();
        for (int round = 0; round < 5; round++) {
            Thread.sleep(20);
            System.gc();
        }
        isCollecting = false;
        spinner.join();
    }
}
