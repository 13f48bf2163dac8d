package org.ferrule.internal.kernel;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.jni.DeviceFacts;

/**
 * All that a translation depends on of a device.
 *
 * @param name what messages call it
 * @param localMemory the most bytes of local memory that a kernel may declare
 */
public record Target(
        String name,
        Backend backend,
        long localMemory,
        boolean hasDouble,
        boolean hasLongAtomics,
        boolean hasExactDivision) {
    /** CUDA lets a kernel declare this much shared memory on any GPU. More can only be added at a launch. */
    private static final long MOST_STATIC_SHARED_BYTES = 48 << 10;

    static final Target ANY_CUDA_DEVICE = new Target("CUDA", Backend.CUDA, MOST_STATIC_SHARED_BYTES, true, true, true);

    public static Target of(Device device) {
        DeviceFacts facts = ObjectAccess.get().kernels().factsOf(device);
        Backend backend = device.info().backend();
        return new Target(
                device.info().toString(),
                backend,
                backend == Backend.CUDA ? Math.min(facts.localMemory(), MOST_STATIC_SHARED_BYTES) : facts.localMemory(),
                facts.hasDouble(),
                facts.hasLongAtomics(),
                facts.hasExactDivision());
    }

    boolean isCuda() {
        return backend == Backend.CUDA;
    }
}
