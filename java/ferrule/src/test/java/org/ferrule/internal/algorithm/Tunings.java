package org.ferrule.internal.algorithm;

import org.ferrule.Device;
import org.ferrule.internal.interop.ObjectAccess;

/** Gives a device another tuning than its own, before it has run an algorithm. */
public final class Tunings {
    private Tunings() {}

    /** Has any device use a GPU's kernels, with so few runs that a short input puts several tiles into each. */
    public static void useGroupsWithLongRuns(Device device) {
        Tuning own = Tuning.of(device);
        Tuning gpu = own.usual().group() == 1 ? Tuning.GPU : own;
        Tuning tuning = new Tuning(gpu.usual(), 2, 5, gpu.sort(), gpu.sortWithValues(), gpu.singlePassScan());
        ObjectAccess.get().kernels().attached(device, Programs.class, it -> new Programs(it, tuning));
    }
}
