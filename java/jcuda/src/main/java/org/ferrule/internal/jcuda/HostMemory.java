package org.ferrule.internal.jcuda;

import jcuda.Pointer;
import org.ferrule.internal.cuda.Lifetimes;
import org.ferrule.internal.dropin.Targets;
import org.ferrule.memory.HostBuffer;

/** Host memory that CUDA allocates or pins. Each method arranges what follows a call's success. */
public final class HostMemory {
    private HostMemory() {}

    /** Gives a new pointer a view of its memory, unless the size is one that no buffer can have. */
    public static void attach(Args args, Pointer pointer, long size) {
        args.finish(() -> Args.setBuffer(pointer, Targets.view(Args.addressOf(pointer), size)));
    }

    /** So that memory which has been freed is handed out no more. */
    public static void detach(Args args, Pointer pointer) {
        if (Args.addressOf(pointer) != 0) {
            args.finish(() -> Args.setBuffer(pointer, null));
        }
    }

    /** Holds a direct buffer for as long as it is pinned. */
    public static void register(Args args, String name, Pointer pointer, long size) {
        long address = args.address(name, pointer, size);
        Object buffer = args.target(pointer);
        if (buffer != null) {
            args.call.keep(buffer);
        }
        args.finish(() -> Lifetimes.whileRegistered(args.call, address, size));
    }

    public static void unregister(Args args, String name, Pointer pointer) {
        long address = args.address(name, pointer);
        if (address != 0) {
            Lifetimes.unregisters(args.call, HostBuffer.at(address, 0));
        }
    }
}
