package org.ferrule.cuda.curand;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.cuda.CUdeviceptr;

/** What the checked forms know of generators. */
final class Generators {
    /** The dimensions that cuRAND has direction vectors and scramble constants for. */
    static final int DIMENSIONS = 20_000;

    /** Those that write to the host's memory. cuRAND cannot be asked. */
    static final Set<curandGenerator_t> ON_HOST = ConcurrentHashMap.newKeySet();

    private Generators() {}

    static void check(curandGenerator_t generator, Object output) {
        boolean onHost = ON_HOST.contains(generator);
        if (onHost == output instanceof CUdeviceptr) {
            throw new IllegalArgumentException(
                    onHost
                            ? "A generator from curandCreateGeneratorHost fills a Java array, not a CUdeviceptr."
                            : "This generator fills the device's memory. For a Java array, use curandCreateGeneratorHost.");
        }
    }
}
