package org.ferrule.samples;

import static org.ferrule.cuda.cufft.cufftType.CUFFT_C2R;
import static org.ferrule.cuda.cufft.cufftType.CUFFT_R2C;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float2;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.cuda.cufft.CufftPlan;

/** cuFFT takes a signal and a filter to their spectra and back, and a kernel of our own multiplies those. */
public final class Convolution {
    private static final Source MULTIPLY = Source.of("""
            __global__ void multiply(float2* a, const float2* b, float scale, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) a[i] = make_float2(
                    scale * (a[i].x * b[i].x - a[i].y * b[i].y), scale * (a[i].x * b[i].y + a[i].y * b[i].x));
            }""");

    private Convolution() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            System.out.println(Arrays.toString(convolve(device, new float[] {1, 2, 3}, new float[] {1, -1})));
        }
    }

    static float[] convolve(Device device, float[] signal, float[] filter) {
        // With this much room, nothing wraps round.
        int n = signal.length + filter.length - 1;
        try (CufftPlan there = CufftPlan.on(device.queue(), CUFFT_R2C, n);
                CufftPlan back = CufftPlan.on(device.queue(), CUFFT_C2R, n);
                DeviceArray<float[]> x = device.upload(Arrays.copyOf(signal, n));
                DeviceArray<float[]> h = device.upload(Arrays.copyOf(filter, n));
                DeviceArray<Float2[]> a = device.allocate(Float2[].class, n / 2 + 1);
                DeviceArray<Float2[]> b = device.allocate(Float2[].class, n / 2 + 1)) {
            there.forward(x, a);
            there.forward(h, b);
            device.compile(MULTIPLY).kernel("multiply").launch(Grid.covering(a.length()), a, b, 1f / n, a.length());
            back.inverse(a, x);
            return x.download();
        }
    }
}
