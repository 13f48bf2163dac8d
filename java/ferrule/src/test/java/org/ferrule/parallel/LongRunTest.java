package org.ferrule.parallel;

import java.util.List;
import org.ferrule.Device;
import org.ferrule.internal.algorithm.Tunings;
import org.ferrule.testing.OnEveryDevice;

/**
 * Puts several tiles into each run, for which a GPU would otherwise need millions of elements. On Intel's driver for processors it
 * runs a GPU's kernels, so that those are tested without a GPU too.
 */
class LongRunTest {
    private static final List<Class<?>> TYPES = List.of(int.class, double.class);

    @OnEveryDevice
    void reductionsAndScansAreRight(Device device) {
        Tunings.useLongRuns(device);
        ReduceTest.checkSums(device, TYPES);
        ReduceTest.checkExtremes(device, List.of(float.class));
        new ReduceTest().anOperatorNeedNotCommute(device);
        ScanTest.checkRunningSums(device, TYPES);
        new ScanTest().anOperatorNeedNotCommute(device);
    }

    @OnEveryDevice
    void selectionsAreRight(Device device) {
        Tunings.useLongRuns(device);
        SelectTest.checkFilters(device, List.of(int.class));
        new SelectTest().aHistogramCountsEachBin(device);
    }

    @OnEveryDevice
    void sortsAreRight(Device device) {
        Tunings.useLongRuns(device);
        SortTest.checkKeys(device, List.of(long.class));
        SortTest.checkTopK(device, List.of(int.class));
        SortTest.checkSumsByKey(device, List.of(int.class));
    }
}
