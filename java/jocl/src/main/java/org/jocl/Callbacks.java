package org.jocl;

import static org.jocl.Args.handle;

import java.util.function.Consumer;
import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.call.Upcall;
import org.ferrule.internal.dropin.Frame;
import org.ferrule.internal.opencl.Lifetimes;
import org.ferrule.opencl.CLContext;
import org.jspecify.annotations.Nullable;

/** Each returns the C function that calls a program's callback, or 0 if it has none. */
final class Callbacks {
    private Callbacks() {}

    static long ofContext(Args args, @Nullable CreateContextFunction function, @Nullable Object data) {
        if (function == null) {
            return 0;
        }
        args.finish(() -> Lifetimes.withContext(args.call, new CLContext(args.made())));
        return args.callback("cl_context_callback", false, true, frame -> {
            // A copy, since the driver's memory does not outlast the callback.
            byte[] details = frame.get(1) == 0 ? null : Scratch.bytesAt(frame.get(1), frame.get(2));
            function.function(
                    Frame.textAt(frame.get(0)), details == null ? null : Pointer.to(details), frame.get(2), data);
            return 0;
        });
    }

    static long ofProgram(Args args, @Nullable BuildProgramFunction function, @Nullable Object data) {
        return function == null
                ? 0
                : once(
                        args,
                        "cl_program_callback",
                        frame -> function.function(handle(new cl_program(), frame.get(0)), data));
    }

    static long ofEvent(Args args, @Nullable EventCallbackFunction function, @Nullable Object data) {
        return function == null
                ? 0
                : once(
                        args,
                        "cl_event_callback",
                        frame -> function.function(handle(new cl_event(), frame.get(0)), (int) frame.get(1), data));
    }

    static long ofMemory(Args args, @Nullable MemObjectDestructorCallbackFunction function, @Nullable Object data) {
        return function == null
                ? 0
                : once(
                        args,
                        "cl_mem_object_destructor",
                        frame -> function.function(handle(new cl_mem(), frame.get(0)), data));
    }

    static long ofFree(
            Args args, @Nullable SVMFreeFunction function, Pointer @Nullable [] pointers, @Nullable Object data) {
        if (function == null || pointers == null) {
            return 0;
        }
        Pointer[] given = pointers.clone();
        return once(
                args,
                "cl_svm_free_callback",
                frame -> function.function(
                        handle(new cl_command_queue(), frame.get(0)), (int) frame.get(1), given, data));
    }

    static long once(Args args, String type, Consumer<Upcall.Frame> call) {
        return args.callback(type, true, false, frame -> {
            call.accept(frame);
            return 0;
        });
    }
}
