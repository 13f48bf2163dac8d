package org.ferrule.internal.algorithm;

import org.ferrule.Device;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.testing.Drivers;

/** Gives a device another tuning than its own, before it has run an algorithm. */
public final class Tunings {
    private Tunings() {}

    /**
     * Leaves a device so few runs that a short input puts several tiles into each. A processor also gets a GPU's kernels, unless
     * its driver is PoCL, whose compiler crashes on their barriers or gets them wrong.
     */
    public static void useLongRuns(Device device) {
        Tuning own = Tuning.of(device);
        Tuning it = own.usual().group() == 1 && !Drivers.isPocl(device) ? Tuning.GPU : own;
        Tuning tuning = new Tuning(
                it.usual(), 2, 5, it.sort(), it.sortWithValues(), it.singlePassScan(), false, it.longestInput());
        ObjectAccess.get().kernels().attached(device, Programs.class, same -> new Programs(same, tuning));
    }
}
