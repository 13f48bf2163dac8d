package org.ferrule.opencl;

import org.ferrule.error.FerruleException;
import org.ferrule.internal.call.Call;
import org.ferrule.memory.HostBuffer;

/** Shared virtual memory, which Java sees as buffers that the driver owns. */
final class SharedMemory {
    private SharedMemory() {}

    static HostBuffer allocated(Call call, long address, long size) {
        if (address == 0) {
            throw new FerruleException(call.function() + " gave no memory for " + size + " bytes, and gives no reason."
                    + " Check the size, the alignment, and the flags against CL_DEVICE_SVM_CAPABILITIES.");
        }
        return HostBuffer.at(address, size);
    }

    /** With a callback, it is that which frees the memory, so the buffers stay open for it. */
    static long freed(Call call, HostBuffer[] buffers, boolean byDriver) {
        String name = "svm_pointers";
        return call.handles(name, buffers, 0, Long.BYTES, it -> byDriver ? call.givesBack(name, it) : it.address());
    }
}
