package org.ferrule.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Parallel;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

/** Without a GPU, this is all that reaches the parts of the algorithms that are only for CUDA. No kernel runs. */
class AlgorithmTextTest {
    record Wide(long a, long b, byte c) {}

    static final class CallEach {
        public static void main(String[] args) {
            int n = 50_000;
            try (Device device = Fake.open("cuda:0")) {
                Parallel gpu = Parallel.on(device);
                DeviceArray<int[]> ints = device.allocate(int[].class, n);
                DeviceArray<double[]> doubles = device.allocate(double[].class, n);
                DeviceArray<Wide[]> records = device.allocate(Wide[].class, n);
                for (DeviceArray<?> x : List.of(ints, doubles)) {
                    gpu.sum(x);
                    gpu.argMin(x);
                }
                gpu.scan(ints, ints);
                gpu.scan(doubles, doubles);
                gpu.scan(n, new Wide(0, 0, (byte) 0), i -> new Wide(i, 1, (byte) 2), (a, b) -> b, records);
                gpu.filter(records, i -> i % 2 == 0);
                gpu.gather(records, ints);
                gpu.histogram(n, 4, i -> i % 4);
                gpu.sort(ints, records);
                gpu.topK(doubles, 3);
                gpu.sumByKey(ints, doubles);
                System.out.println("compiled");
            }
        }
    }

    @Test
    void nvrtcCompilesEveryAlgorithmAndTheEngineAcceptsItsLaunches() throws Exception {
        String output = Jvm.running(CallEach.class)
                .variable("FERRULE_NVRTC_LIBRARY", Fake.nvrtc13().toString())
                .variable("FAKE_ANY_KERNEL", "1")
                .output();
        assertEquals("compiled", output.strip());
    }
}
