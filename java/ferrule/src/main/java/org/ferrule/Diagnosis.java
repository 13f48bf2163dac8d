package org.ferrule;

import java.util.Arrays;
import java.util.List;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.Library;

/** {@code java -jar ferrule.jar}: says what Ferrule finds on this machine. Its status is 0 if a kernel ran. */
final class Diagnosis {
    private static final String CUDA =
            "__global__ void twice(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }";
    private static final String OPENCL = "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }";

    private Diagnosis() {}

    public static void main(String[] args) {
        System.out.println("Java " + Runtime.version() + " on " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch"));
        List<String> libraries;
        try {
            libraries = Library.survey();
        } catch (FerruleException e) {
            System.out.println(e.getMessage());
            System.exit(1);
            return;
        }
        libraries.forEach(System.out::println);
        List<DeviceInfo> devices = Device.list();
        // What is wrong with a library has been said already.
        Discovery.misses().stream()
                .filter(miss -> libraries.stream().noneMatch(miss::contains))
                .forEach(System.out::println);
        System.out.println(devices.isEmpty() ? "\nThere is no device." : "");
        boolean anyRan = false;
        for (DeviceInfo info : devices) {
            System.out.println(info + ": " + info.kind() + ", " + (info.memory() >> 20) + " MiB, " + info.driver());
            anyRan |= runsAKernel(info);
        }
        System.exit(anyRan ? 0 : 1);
    }

    private static boolean runsAKernel(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            DeviceArray<int[]> values = device.upload(new int[] {1, 2, 3});
            device.compile(Source.of(info.backend() == Backend.CUDA ? CUDA : OPENCL))
                    .kernel("twice")
                    .launch(Grid.exactly(values.length()), values);
            int[] result = values.download();
            boolean isRight = Arrays.equals(result, new int[] {2, 4, 6});
            System.out.println(
                    isRight
                            ? "  A kernel ran right."
                            : "  A kernel doubled [1, 2, 3] to " + Arrays.toString(result) + ".");
            return isRight;
        } catch (FerruleException e) {
            System.out.print(("No kernel ran. " + e.getMessage()).indent(2));
            return false;
        }
    }
}
