package org.ferrule.internal.call;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.host.HostMemory;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.life.PerThread;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.ferrule.memory.StructBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One checked call in progress: the buffers and callbacks that it uses, and what the driver keeps of them.
 *
 * <p>Each thread reuses its instances, so a call with scalar arguments allocates nothing. What is kept goes into a
 * {@link Hold} if the call succeeds. Where nobody says when that ends, it never does.
 */
public final class Call extends Arguments implements AutoCloseable {
    private static final PerThread<Call> OUTERMOST = new PerThread<>(Call::create);

    /** For the calls that a callback or a check makes during this one. */
    private @Nullable Call inner;

    private String function = "";
    private boolean open;
    private boolean succeeded;
    /** Whether anything below is in use, which is all that most calls need to ask when they end. */
    private boolean busy;

    private final List<HostAccess.Use> uses = new ArrayList<>();
    private final List<HostBuffer> followed = new ArrayList<>();
    private final List<HostMemory> givenBack = new ArrayList<>();
    private final List<HostMemory> keptMemory = new ArrayList<>();
    private final List<Object> keptObjects = new ArrayList<>();
    private final List<Runnable> endings = new ArrayList<>();
    private @Nullable Callback callback;
    private @Nullable Hold ended;
    private @Nullable Object endedKey;

    private Call() {}

    private static Call create() {
        Library.load();
        return new Call();
    }

    public static Call begin(String function) {
        Call call = OUTERMOST.get();
        while (call.open) {
            if (call.inner == null) {
                call.inner = new Call();
            }
            call = call.inner;
        }
        call.function = function;
        call.open = true;
        call.succeeded = false;
        return call;
    }

    /** Returns the callback of this thread's innermost call, for a C function that passes no user data. */
    static @Nullable Callback currentCallback() {
        Callback found = null;
        for (Call call = OUTERMOST.get(); call != null && call.open; call = call.inner) {
            found = call.callback;
        }
        return found;
    }

    @Override
    public String function() {
        return function;
    }

    /**
     * Returns the address of a buffer with at least {@code bytes} bytes, which stays until the call ends.
     *
     * @param kept whether the driver uses it after that
     */
    public long buffer(String name, @Nullable HostBuffer buffer, long bytes, boolean written, boolean kept) {
        if (buffer == null) {
            return 0;
        }
        need(name, buffer.size(), bytes, "bytes");
        busy = true;
        HostAccess.Use use = HostAccess.get().use(buffer, written);
        uses.add(use);
        if (kept && use.memory().isReused()) {
            throw refuse("the driver would use " + name + " after the call, when its MemoryStack may be closed."
                    + " Use HostBuffer.allocate.");
        }
        if (kept && !use.memory().isForeign()) {
            keptMemory.add(use.memory());
        }
        return use.address();
    }

    /** The driver copies a struct, but with {@code kept} it goes on using what some of its members point to. */
    public long struct(@Nullable Struct<?> struct, boolean kept) {
        return struct == null ? 0 : withTargets("struct", HostAccess.get().bufferOf(struct), kept);
    }

    /** Takes at least {@code count} structs, from the buffer's position. */
    public long structs(String name, @Nullable StructBuffer<?, ?> structs, long count, boolean kept) {
        if (structs == null) {
            return 0;
        }
        need(name, structs.remaining(), count, "structs");
        return structs.remaining() == 0 ? 0 : withTargets(name, HostAccess.get().bufferOf(structs), kept);
    }

    /** Takes a buffer, and checks and uses what its pointers were set to. */
    public long withTargets(String name, HostBuffer buffer, boolean kept) {
        long address = buffer(name, buffer, 0, true, false);
        follow(buffer, kept);
        return address;
    }

    /**
     * Returns the address of a driver's memory that this call gives back. If it succeeds, all views of it are closed.
     * The buffer itself may be closed already, since that frees nothing.
     */
    public long givesBack(String name, HostBuffer buffer) {
        HostMemory memory = HostAccess.get().memoryEvenIfClosed(buffer);
        if (!memory.isForeign() || HostAccess.get().offsetOf(buffer) != 0) {
            throw refuse(name + " is not the buffer that the driver handed out.");
        }
        memory.admit(0, 0, false, buffer);
        busy = true;
        givenBack.add(memory);
        return memory.address();
    }

    /**
     * Takes the function's callback, which lasts at least until the call ends.
     *
     * @param once whether it lasts until it has been called
     * @param kept whether it is otherwise kept
     */
    public void callback(@Nullable Upcall upcall, boolean once, boolean kept) {
        if (upcall != null) {
            busy = true;
            callback = once ? Callback.once(upcall) : kept ? Callback.held(upcall) : Callback.synchronous(upcall);
            if (kept && !once) {
                keptObjects.add(callback);
            }
        }
    }

    /**
     * Sets a library's logger, which has no user data and belongs to no call. Returns whether there is one now.
     *
     * @param id the number that the library's description gives its callback
     */
    public static boolean soleCallback(long id, @Nullable Upcall upcall) {
        Callback.sole(id, upcall);
        return upcall != null;
    }

    /** Has something undone when the call ends, whether it succeeds or not. */
    public void atEnd(Runnable action) {
        busy = true;
        endings.add(action);
    }

    /** Returns the user data by which the callback is found. */
    public long callbackId() {
        return callback == null ? 0 : callback.id();
    }

    /** Counts an object among what the driver keeps, so that it stays reachable. */
    public void keep(Object object) {
        busy = true;
        keptObjects.add(object);
    }

    /** Returns whether the driver keeps anything that no hold has yet. */
    public boolean keeps() {
        return busy && !(keptMemory.isEmpty() && keptObjects.isEmpty());
    }

    /** Returns a hold on what the driver keeps. */
    public Hold hold() {
        Hold hold = new Hold(keptMemory, keptObjects);
        keptMemory.clear();
        keptObjects.clear();
        return hold;
    }

    /** Holds what the driver keeps until a call {@link #ends} this key, which is usually a handle. */
    public void keepUntilEndOf(Object key) {
        if (keeps()) {
            hold().fileUnder(key);
        }
    }

    /**
     * Ends what is held under a key if this call succeeds. It is taken out beforehand: afterwards, another thread may
     * have been given a handle with the same address.
     */
    public void ends(Object key) {
        busy = true;
        endedKey = key;
        ended = Hold.takeOut(key);
    }

    public void succeeded() {
        succeeded = true;
    }

    /** Throws what a callback that runs only during the call has thrown. */
    @Override
    public void close() {
        Callback called = callback;
        try {
            if (busy) {
                settle();
            }
        } finally {
            reset();
            open = false;
        }
        if (called != null) {
            called.afterCall(succeeded);
        }
    }

    private void follow(HostBuffer buffer, boolean kept) {
        for (Targets.Target target : Targets.in(buffer)) {
            if (target instanceof Targets.Function function) {
                if (kept) {
                    keptObjects.add(function.callback());
                }
            } else if (target instanceof Targets.Memory memory) {
                Pointer pointer = memory.pointer();
                long bytes = pointer.bytes().applyAsLong(memory.struct());
                buffer(pointer.name(), memory.buffer(), bytes, pointer.written(), kept && pointer.kept());
                // A list of structs may run in a circle.
                if (!followed.contains(memory.buffer())) {
                    followed.add(memory.buffer());
                    follow(memory.buffer(), kept);
                }
            }
        }
    }

    private void settle() {
        try {
            if (succeeded) {
                givenBack.forEach(HostMemory::revoke);
                Hold.forGood(keptMemory, keptObjects);
            }
            if (ended != null && succeeded) {
                ended.end();
            } else if (ended != null && endedKey != null) {
                ended.fileUnder(endedKey);
            }
            uses.forEach(HostAccess.Use::close);
            endings.forEach(Runnable::run);
        } finally {
            endings.clear();
            uses.clear();
            followed.clear();
            givenBack.clear();
            keptMemory.clear();
            keptObjects.clear();
            callback = null;
            ended = null;
            endedKey = null;
            busy = false;
        }
    }
}
