package example.library;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;

/** A library whose users never see Ferrule. It has a kernel in a resource, and a record. */
public final class Areas {
    record Box(int width, int height) {}

    private Areas() {}

    public static int of(int width, int height) {
        try (Device device = Device.best()) {
            DeviceArray<int[]> result = device.allocate(int[].class, 1);
            device.compile(Source.resource(Areas.class, "area").declare(Box.class))
                    .kernel("area")
                    .launch(Grid.exactly(1), new Box(width, height), result);
            return result.download()[0];
        }
    }
}
