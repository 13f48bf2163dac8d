package example.precompiled;

import java.io.IOException;
import java.io.InputStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.parallel.JavaKernel;
import org.ferrule.parallel.Work;

/** Runs a kernel in C and one in Java, and needs only the driver. */
public final class Main {
    record Box(int width, int height) {}

    private Main() {}

    @JavaKernel
    static void twice(int[] values) {
        values[Work.globalId(0)] *= 2;
    }

    public static void main(String[] args) throws IOException {
        try (Device device = Device.best()) {
            DeviceArray<int[]> result = device.allocate(int[].class, 1);
            load(device, "area.bin").kernel("area").launch(Grid.exactly(1), new Box(3, 7), result);
            load(device, "main.bin").kernel("twice").launch(Grid.exactly(1), result);
            System.out.println(result.download()[0]);
        }
    }

    private static Program load(Device device, String name) throws IOException {
        try (InputStream in = Main.class.getResourceAsStream(name)) {
            return device.load(in.readAllBytes());
        }
    }
}
