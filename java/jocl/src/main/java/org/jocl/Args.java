package org.jocl;

import java.util.Arrays;
import java.util.function.Supplier;
import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.dropin.Api;
import org.ferrule.internal.dropin.Frame;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.opencl.Lifetimes;
import org.ferrule.opencl.CLEvent;
import org.jspecify.annotations.Nullable;

/** The arguments of one call, and its outcome as JOCL reports it. */
final class Args extends Frame {
    /** An info query's answer in memory of the call's own, and the program's memory, which takes only some bytes. */
    private record CutAnswer(long answer, long destination, long bytes) {
        /** Copies the answer unless that would lose something, and returns the query's status. */
        int deliver() {
            if (!Arrays.equals(Scratch.bytesAt(answer + bytes, SPARE), new byte[SPARE])) {
                return CL.CL_INVALID_VALUE;
            }
            NativeHost.copy(answer, destination, bytes);
            return CL.CL_SUCCESS;
        }
    }

    /** How many bytes longer than the program's memory an answer may be. The widest number has so many. */
    private static final int SPARE = Long.BYTES;

    private final Api api;
    private @Nullable CutAnswer cutAnswer;
    private @Nullable Supplier<String> explanation;
    private int @Nullable [] errcode;
    private long errcodeAddress;
    private long made;

    Args(Api api, String function) {
        super(function);
        this.api = api;
    }

    static long addressOf(@Nullable NativePointerObject handle) {
        return handle == null ? 0 : handle.nativePointer;
    }

    static <T extends NativePointerObject> T handle(T empty, long address) {
        empty.nativePointer = address;
        return empty;
    }

    /** Reaches the loader, which refuses a call that asks for nothing. */
    static void probe() {
        org.ferrule.opencl.CL.nclGetPlatformIDs(0, 0, 0);
    }

    /** Ends the call, and returns its status or throws for it. */
    int status(int returned) {
        int status = returned == CL.CL_SUCCESS && cutAnswer != null ? cutAnswer.deliver() : returned;
        settle(status);
        if (api.throwsFor(status)) {
            String more = explanation == null ? "" : explanation.get();
            throw new CLException(api.nameOf(status) + more, api.explain(call.function(), status), status);
        }
        return status;
    }

    /** Ends a call that writes its status to {@link #errcode}, and returns whether it succeeded. */
    boolean succeeded() {
        int status = call.getInt(errcodeAddress);
        if (errcode != null && errcode.length > 0) {
            errcode[0] = status;
        }
        return status(status) == 0;
    }

    /** Likewise, and returns the new object or null. */
    <T extends NativePointerObject> @Nullable T created(T empty, long address) {
        made = address;
        return succeeded() ? handle(empty, address) : null;
    }

    /** Returns what a creator has returned, for the steps that finish it. */
    long made() {
        return made;
    }

    long errcode(int @Nullable [] errcode) {
        this.errcode = errcode;
        errcodeAddress = call.out(Integer.BYTES);
        return errcodeAddress;
    }

    /** Adds to the message of a failure. */
    void explain(Supplier<String> explanation) {
        this.explanation = explanation;
    }

    /** For a transfer that may not block: heap memory is then refused, and a direct buffer held until its event. */
    void unless(boolean blocking) {
        if (!blocking) {
            keeping((name, span, written) -> {
                throw call.refuse(
                        "a transfer that does not block needs a direct buffer, but " + name + " is on the heap.");
            });
        }
    }

    /** It comes after the command's pointers. */
    long event(@Nullable cl_event event) {
        CLEvent[] wanted = event == null ? null : new CLEvent[1];
        long slot = Lifetimes.event(call, wanted);
        if (slot != 0) {
            finish(() -> {
                if (event != null) {
                    event.nativePointer = call.getLong(slot);
                }
                Lifetimes.enqueued(call, slot, wanted);
            });
        }
        return slot;
    }

    long events(int count, cl_event @Nullable [] waitList) {
        return waitList == null ? 0 : handles("event_wait_list", waitList, count);
    }

    long properties(@Nullable cl_abstract_properties properties) {
        return properties == null || properties.list().length == 1 ? 0 : call.terminated(properties.list());
    }

    /** Returns how many bytes the driver may write to {@link #answer}, of the size that an info query states. */
    long room(@Nullable Pointer value, long size) {
        if (value == null || available(value) >= size) {
            return size;
        }
        return Math.min(size, Math.max(available(value), 0) + (value.buffer == null ? 0 : SPARE));
    }

    /**
     * Returns where the driver writes an info query's answer. Programs ask for a {@code size_t} into an {@code int[1]},
     * which works with JOCL. So an answer may be longer than the memory, provided that the rest of it is zeros.
     */
    long answer(String name, @Nullable Pointer value, long size) {
        if (value == null) {
            return 0;
        }
        long bytes = Math.min(size, Math.max(available(value), 0));
        long destination = pointer(name, value, bytes, true);
        if (bytes == room(value, size)) {
            return destination;
        }
        long answer = call.out(bytes + SPARE);
        NativeHost.copy(destination, answer, bytes);
        cutAnswer = new CutAnswer(answer, destination, bytes);
        return answer;
    }

    @Override
    protected long base(Object pointer) {
        return ((NativePointerObject) pointer).nativePointer;
    }

    @Override
    protected long offset(Object pointer) {
        return ((NativePointerObject) pointer).byteOffset;
    }

    @Override
    protected @Nullable Object target(Object pointer) {
        return ((NativePointerObject) pointer).target();
    }

    @Override
    protected void assign(Object pointer, long address) {
        NativePointerObject it = (NativePointerObject) pointer;
        it.nativePointer = address;
        it.buffer = null;
        it.pointers = null;
        it.byteOffset = 0;
    }
}
