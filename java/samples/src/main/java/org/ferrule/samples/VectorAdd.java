package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;

public class VectorAdd {
    static final String ADD = """
        #include <ferrule.h>
        kernel void add(global const float* a, global float* b, int n) {
            int i = get_global_id(0);
            if (i < n) b[i] += a[i];
        }""";

    public static void main(String[] args) {
        try (Device device = Device.best()) { // closes all that is made from it
            Program program = device.compile(Source.of(ADD));
            DeviceArray<float[]> a = device.upload(new float[] {1, 2, 3});
            DeviceArray<float[]> b = device.upload(new float[] {10, 20, 30});
            program.kernel("add").launch(Grid.covering(a.length()), a, b, a.length());
            System.out.println(Arrays.toString(b.download())); // [11.0, 22.0, 33.0]
        }
    }
}
