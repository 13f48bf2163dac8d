package org.ferrule.foreign;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.FutureTask;

/**
 * Keeps a segment's arena open while native code uses its address. The JDK does that only for the arguments of a
 * downcall, so the work runs in an upcall that such a downcall makes.
 */
final class Scopes {
    private static final ThreadLocal<Runnable> WORK = new ThreadLocal<>();
    private static final MethodHandle ROUND_TRIP = link();

    private Scopes() {}

    /** Throws as any access would if the segment is closed, or confined to another thread. */
    static void hold(MemorySegment segment, Runnable work) {
        // It catches all that is thrown, which would end the process if it left an upcall.
        FutureTask<?> task = new FutureTask<>(work, null);
        WORK.set(task);
        try {
            ROUND_TRIP.invokeExact(segment);
            if (task.state() == FutureTask.State.FAILED) {
                throw task.exceptionNow();
            }
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A Runnable threw a checked exception.", e);
        } finally {
            WORK.remove();
        }
    }

    @SuppressWarnings("unused") // The upcall's target.
    private static void run(MemorySegment held) {
        WORK.get().run();
    }

    @SuppressWarnings("restricted")
    private static MethodHandle link() {
        FunctionDescriptor type = FunctionDescriptor.ofVoid(ValueLayout.ADDRESS);
        try {
            MethodHandle run = MethodHandles.lookup().findStatic(Scopes.class, "run", type.toMethodType());
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(linker.upcallStub(run, type, Arena.ofAuto()), type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Scopes.run", e);
        }
    }
}
