package example.direct;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.junit.jupiter.api.Test;

class KernelTest {
    @Test
    void aKernelRuns() {
        try (Device device = Device.best()) {
            String text = device.info().backend() == Backend.CUDA
                    ? "__global__ void twice(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }"
                    : "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }";
            DeviceArray<int[]> values = device.upload(new int[] {1, 2, 3});
            device.compile(Source.of(text)).kernel("twice").launch(Grid.exactly(3), values);
            assertArrayEquals(new int[] {2, 4, 6}, values.download());
        }
    }
}
