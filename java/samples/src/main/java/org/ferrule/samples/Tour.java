package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.Source;
import org.ferrule.memory.HostBuffer;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;

/** The short examples of the manual, in one program. */
public final class Tour {
    private Tour() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            Kernel scale = device.compile(Source.resource(Tour.class, "scale")).kernel("scale");
            DeviceArray<float[]> x = device.upload(new float[] {1, 2, 3, 4});
            scale.launch(Grid.covering(x.length()), 2f, x, x.length());
            System.out.println(Arrays.toString(x.download())); // [2.0, 4.0, 6.0, 8.0]
            replay(device, scale, x);
            slices(device);
            pinned(device, x);
            algorithms(device);
        }
    }

    private static void replay(Device device, Kernel scale, DeviceArray<float[]> x) {
        PreparedLaunch step = scale.prepare(Grid.covering(x.length()), 2f, x, x.length());
        Graph twice = device.queue().capture(() -> {
            step.launch();
            step.launch();
        });
        step.set(0, 10f);
        twice.replay(); // scales by 10, twice
    }

    private static void slices(Device device) {
        try (DeviceArray<int[]> counts = device.allocate(int[].class, 4)) { // zeros
            counts.slice(1, 3).upload(new int[] {8, 9});
            counts.slice(3, 4).fill(-1);
            System.out.println(Arrays.toString(counts.download())); // [0, 8, 9, -1]
        }
    }

    private static void pinned(Device device, DeviceArray<float[]> x) {
        try (HostBuffer host = device.allocatePinned(x.byteSize());
                CommandQueue queue = device.newQueue()) {
            x.downloadAsync(queue, host); // returns at once
            System.out.println(host.getFloat(0)); // waits for the copy
        }
    }

    private static void algorithms(Device device) {
        Parallel gpu = Parallel.on(device);
        DeviceArray<int[]> x = device.upload(new int[] {5, -2, 9, 0, 7});
        long squares = gpu.reduce(x.length(), 0L, i -> (long) Work.elements(x)[i] * Work.elements(x)[i], Long::sum);
        try (DeviceArray<int[]> positive = gpu.filter(x, i -> Work.elements(x)[i] > 0)) {
            gpu.sort(positive);
            System.out.println(squares + " " + Arrays.toString(positive.download())); // 159 [5, 7, 9]
        }
    }
}
