package org.ferrule.internal.dropin;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.error.DriverException;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Upcall;
import org.ferrule.internal.jni.Library;
import org.jspecify.annotations.Nullable;

/** One call of a drop-in's function, and what is to be done when C has returned. */
public abstract class Invocation implements AutoCloseable {
    /** In the order in which they run. Only the second also follows a failure. */
    private enum Stage {
        WAIT,
        ALWAYS,
        WRITE_BACK,
        FINISH
    }

    private record Step(Stage stage, Runnable action) {}

    private static final Map<String, Long> CALLBACKS = new ConcurrentHashMap<>();

    public final Call call;
    private @Nullable List<Step> steps;

    Invocation(String function) {
        Library.load();
        call = Call.begin(function);
    }

    public final <T> T require(String name, @Nullable T value) {
        if (value == null) {
            throw new NullPointerException("Parameter '" + name + "' is null for " + call.function());
        }
        return value;
    }

    /** Returns the C function for a type of callback. {@link Call#callback} explains the rest. */
    public final long callback(String type, boolean once, boolean kept, Upcall upcall) {
        call.callback(upcall, once, kept);
        return CALLBACKS.computeIfAbsent(type, Library::callback);
    }

    /** Has a call that succeeds wait for the device before it writes anything back. */
    public final void await(Runnable wait) {
        add(Stage.WAIT, wait);
    }

    /** Has something done after success, when the caller's objects have their values. */
    public final void finish(Runnable action) {
        add(Stage.FINISH, action);
    }

    /** Runs a checked form, and returns its status. */
    public final int statusOf(Runnable checked) {
        try {
            checked.run();
            return 0;
        } catch (DriverException e) {
            return e.code();
        }
    }

    /** Throws for a function that no library has. */
    @SuppressWarnings("DoNotCallSuggester")
    public final int removed(String since, String instead) {
        throw new UnsupportedOperationException(call.function() + " is gone since " + since + ". Use " + instead + ".");
    }

    @Override
    public final void close() {
        call.close();
    }

    /** Runs what was to follow the call. */
    protected final void settle(int status) {
        if (steps != null) {
            List<Step> due = List.copyOf(steps);
            for (Stage stage : Stage.values()) {
                for (Step step : due) {
                    if (step.stage == stage && (status == 0 || stage == Stage.ALWAYS)) {
                        step.action.run();
                    }
                }
            }
        }
        if (status == 0) {
            call.succeeded();
        }
    }

    final void always(Runnable action) {
        add(Stage.ALWAYS, action);
    }

    final void whenDone(Runnable action) {
        add(Stage.WRITE_BACK, action);
    }

    /** Keeps the memory of a direct buffer until C has returned. */
    @SuppressWarnings("ReachabilityFenceUsage") // The step runs after the call, whatever its status.
    final void reach(Object buffer) {
        always(() -> Reference.reachabilityFence(buffer));
    }

    private void add(Stage stage, Runnable action) {
        if (steps == null) {
            steps = new ArrayList<>();
        }
        steps.add(new Step(stage, action));
    }
}
