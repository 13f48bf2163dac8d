package org.ferrule;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.SharedArrays;
import org.ferrule.testing.Threads;
import org.ferrule.testing.Workload;

class ModelTest {
    @OnEveryDevice
    void randomWorkOnSeveralThreadsGivesWhatPlainJavaDoes(Device device) throws Exception {
        try (Program common = Kernels.common(device);
                CommandQueue second = device.newQueue();
                SharedArrays shared = new SharedArrays(common)) {
            Threads.run(4, seed -> {
                try (Workload work = new Workload(common, List.of(device.queue(), second), shared, seed)) {
                    IntStream.range(0, 1500).forEach(step -> work.step());
                }
            });
        }
        assertBecomes(
                () -> {
                    System.gc();
                    return device.usage().arrays() == 0;
                },
                "dropped arrays are collected");
    }

    @OnEveryDevice
    void usageCountsWhatIsOpen(Device device) {
        String idle =
                "arrays: 0, images: 0, device bytes: 0, pinned buffers: 0, pinned bytes: 0, programs: 0, queues: 0";
        assertEquals(idle, device.usage().toString());
        try (DeviceArray<int[]> array = device.allocate(int[].class, 100);
                DeviceImage<float[]> image = device.allocateImage(ImageFormat.floats(4), 5, 5);
                HostBuffer pinned = device.allocatePinned(array.byteSize());
                Program program = Kernels.common(device);
                CommandQueue queue = device.newQueue()) {
            image.copyTo(queue, array.as(float[].class));
            program.kernel("add").launch(Grid.exactly(1), array, 1);
            array.download(pinned);
            assertEquals(
                    "arrays: 1, images: 1, device bytes: 800, pinned buffers: 1, pinned bytes: 400, programs: 1, queues: 1",
                    device.usage().toString());
        }
        assertEquals(idle, device.usage().toString());
    }
}
