package org.ferrule.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.StoredBinaries;
import org.junit.jupiter.api.io.TempDir;

/** Runs kernels on a GPU while NVRTC is hidden. */
class PrecompiledTest {
    static final class Mixed {
        record Pair(float first, float second) {}

        public static void main(String[] args) {
            try (Device device = Device.best()) {
                DeviceArray<float[]> x = device.allocate(float[].class, 3);
                Source source = Source.of("""
                        #include <cuda_fp16.h>
                        struct Pair { float first, second; };
                        __global__ void set(Pair pair, float* x) { *x = __half2float(__float2half(pair.second)); }
                        """);
                device.compile(source).kernel("set").launch(Grid.exactly(1), new Pair(0, 39), x);
                Parallel.on(device).forEach(3, i -> Work.elements(x)[i] += i);
                System.out.println(Parallel.on(device).sum(x));
            }
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void binariesOfEachFormatRunAndCheckTheirArguments(Device device, @TempDir Path folder) throws Exception {
        StoredBinaries.write(folder, "compute_75");
        Jvm jvm = Jvm.running(StoredBinaries.class).on(device).option("-Dferrule.nvrtc.library=absent");
        assertEquals("checked", jvm.output("real", folder.toString()));
    }

    @OnEveryDevice(Backend.CUDA)
    void aFilledCacheServesSourcesLambdasAndAlgorithms(Device device, @TempDir Path folder) throws Exception {
        Jvm jvm = Jvm.running(Mixed.class).on(device).option("-Dferrule.cache.dir=" + folder.resolve("cache"));
        assertEquals("42.0", jvm.output());
        assertEquals("42.0", jvm.option("-Dferrule.nvrtc.library=absent").output());
    }
}
