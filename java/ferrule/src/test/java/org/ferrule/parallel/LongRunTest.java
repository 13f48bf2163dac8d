package org.ferrule.parallel;

import java.util.List;
import org.ferrule.Device;
import org.ferrule.internal.algorithm.Tunings;
import org.ferrule.testing.OnEveryDevice;

/**
 * Runs a GPU's kernels on every device, with several tiles in each run. Otherwise a processor would not meet them at all, and a GPU
 * would need millions of elements for such runs.
 */
class LongRunTest {
    private static final List<Class<?>> TYPES = List.of(int.class, double.class);

    @OnEveryDevice
    void reductionsAndScansAreRight(Device device) {
        Tunings.useGroupsWithLongRuns(device);
        ReduceTest.checkSums(device, TYPES);
        ReduceTest.checkExtremes(device, List.of(float.class));
        new ReduceTest().anOperatorNeedNotCommute(device);
        ScanTest.checkRunningSums(device, TYPES);
        new ScanTest().anOperatorNeedNotCommute(device);
    }

    @OnEveryDevice
    void selectionsAreRight(Device device) {
        Tunings.useGroupsWithLongRuns(device);
        SelectTest.checkFilters(device, List.of(int.class));
        new SelectTest().aHistogramCountsEachBin(device);
    }

    @OnEveryDevice
    void sortsAreRight(Device device) {
        Tunings.useGroupsWithLongRuns(device);
        SortTest.checkKeys(device, List.of(long.class));
        SortTest.checkTopK(device, List.of(int.class));
        SortTest.checkSumsByKey(device, List.of(int.class));
    }
}
