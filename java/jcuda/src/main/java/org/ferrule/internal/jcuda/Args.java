package org.ferrule.internal.jcuda;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.util.function.IntFunction;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import org.ferrule.internal.dropin.Api;
import org.ferrule.internal.dropin.Frame;
import org.ferrule.internal.dropin.Targets;
import org.ferrule.internal.jni.Model;
import org.jspecify.annotations.Nullable;

/** The arguments of one call, and its outcome as JCuda reports it. */
public final class Args extends Frame {
    // These fields are no part of JCuda's API, but each of its packages needs them.
    private static final VarHandle BASE = field(NativePointerObject.class, "nativePointer", long.class);
    private static final VarHandle OFFSET = field(Pointer.class, "byteOffset", long.class);
    private static final VarHandle BUFFER = field(Pointer.class, "buffer", Buffer.class);
    private static final VarHandle POINTERS = field(Pointer.class, "pointers", NativePointerObject[].class);

    private final Api api;

    public Args(Api api, String function) {
        super(function);
        this.api = api;
    }

    public static Api api(String library, IntFunction<String> names, Runnable probe) {
        return new Api("ferrule-jcuda", Model.VERSION, library, names, probe);
    }

    public static long addressOf(@Nullable NativePointerObject handle) {
        return handle == null ? 0 : (long) BASE.get(handle);
    }

    public static <T extends NativePointerObject> T constant(T empty, long address) {
        BASE.set(empty, address);
        return empty;
    }

    /** Gives a pointer that has an address the buffer that is there, or takes it away. */
    static void setBuffer(Pointer pointer, @Nullable Buffer buffer) {
        BUFFER.set(pointer, buffer);
        POINTERS.set(pointer, (NativePointerObject[]) null);
    }

    /** Ends the call, and returns its status or throws for it. */
    public int status(int status) {
        settle(status);
        if (api.throwsFor(status)) {
            throw new CudaException(api.nameOf(status), api.explain(call.function(), status));
        }
        return status;
    }

    @Override
    protected long base(Object pointer) {
        return addressOf((NativePointerObject) pointer);
    }

    @Override
    protected long offset(Object pointer) {
        return pointer instanceof Pointer it ? (long) OFFSET.get(it) : 0;
    }

    @Override
    public @Nullable Object target(Object pointer) {
        return pointer instanceof Pointer it
                ? Targets.of((Buffer) BUFFER.get(it), (NativePointerObject[]) POINTERS.get(it))
                : null;
    }

    @Override
    protected boolean mayOverwrite(Object pointer) {
        return !isOnHeap(pointer);
    }

    @Override
    protected void assign(Object pointer, long address) {
        BASE.set((NativePointerObject) pointer, address);
        if (pointer instanceof Pointer it) {
            OFFSET.set(it, 0L);
            setBuffer(it, null);
        }
    }

    private static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(
                    "The " + owner.getName() + " on the path has no field " + name + ". Remove JCuda's own jars.", e);
        }
    }
}
