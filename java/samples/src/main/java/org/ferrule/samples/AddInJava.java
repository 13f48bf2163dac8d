package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.parallel.Parallel;

public class AddInJava {
    public static void main(String[] args) {
        float[] a = {1, 2, 3};
        float[] b = {10, 20, 30};
        try (Device device = Device.best()) {
            Parallel.on(device).forEach(a.length, i -> b[i] += a[i]);
        }
        System.out.println(Arrays.toString(b)); // [11.0, 22.0, 33.0]
    }
}
