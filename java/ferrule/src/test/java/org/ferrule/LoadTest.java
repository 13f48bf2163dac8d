package org.ferrule;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ferrule.error.CompileException;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
    private static final String PTX = """
            .version 7.0
            .target sm_75
            .address_size 64
            .visible .entry store(.param .u64 out, .param .f32 value) {
                .reg .b64 address;
                .reg .f32 number;
                ld.param.u64 address, [out];
                ld.param.f32 number, [value];
                st.f32 [address], number;
                ret;
            }""";

    @OnEveryDevice(Backend.CUDA)
    void ptxRunsAndIsCheckedAsFarAsItTells(Device device) {
        Kernel store = checkStore(device, PTX.getBytes(StandardCharsets.US_ASCII));
        assertRefused(() -> store.launch(Grid.exactly(1), 0L, 2), "the int 2", "float");
        byte[] broken = PTX.replace("st.f32", "oops").getBytes(StandardCharsets.US_ASCII);
        assertContains(
                assertThrows(CompileException.class, () -> device.load(broken)).log(), "oops");
    }

    @OnEveryDevice(Backend.CUDA)
    void cubinsAndFatbinsRunUnlessCutShort(Device device, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("store.cu"),
                "extern \"C\" __global__ void store(float* out, float value) { *out = value; }");
        for (String kind : List.of("cubin", "fatbin")) {
            Path binary = folder.resolve("store." + kind);
            assumeTrue(
                    run("nvcc", "-arch=native", "-" + kind, "-o", binary.toString(), source.toString()),
                    "it needs nvcc");
            byte[] bytes = Files.readAllBytes(binary);
            checkStore(device, bytes);
            assertRefused(() -> device.load(Arrays.copyOf(bytes, bytes.length / 2)), kind, "cut short");
        }
    }

    @OnEveryDevice
    void otherBytesAreRefused(Device device) {
        assertRefused(() -> device.load(new byte[0]), "empty");
        RuntimeException refusal = assertThrows(RuntimeException.class, () -> device.load(new byte[1000]));
        assertContains(refusal.getMessage(), "binary");
    }

    private static Kernel checkStore(Device device, byte[] binary) {
        Program program = device.load(binary);
        assertEquals(List.of("store"), program.kernelNames());
        Kernel store = program.kernel("store");
        DeviceArray<float[]> out = device.allocate(float[].class, 1);
        store.launch(Grid.exactly(1), out, 2.5f);
        assertArrayEquals(new float[] {2.5f}, out.download());
        assertRefused(() -> store.launch(Grid.exactly(1), out), "takes 2 arguments");
        assertRefused(() -> store.launch(Grid.exactly(1), out, 2.5), "the double 2.5");
        return store;
    }

    /** Returns false if there is no such program. */
    private static boolean run(String... command) throws InterruptedException {
        try {
            assertEquals(0, new ProcessBuilder(command).start().waitFor());
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
