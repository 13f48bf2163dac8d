package org.ferrule.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ferrule.Device;
import org.ferrule.Source;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real NVRTC is put where pip, conda and a toolkit have it, with a header of the test's own. */
class EnvironmentTest {
    static final class Main {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                System.out.println(device.compile(Source.of("#include <cuda_fp16.h>\n__global__ void NAME() {}"))
                        .kernelNames());
            }
        }
    }

    @Test
    void theWheelsOfAnActiveEnvironmentAreFound(@TempDir Path prefix) throws Exception {
        install(prefix.resolve("lib/python3.12/site-packages/nvidia/cu13"), "lib");
        assertFound("VIRTUAL_ENV", prefix);
        assertFound("CONDA_PREFIX", prefix);
    }

    @Test
    void condasOwnPackagesAreFound(@TempDir Path prefix) throws Exception {
        Path real = install(prefix.resolve("targets/x86_64-linux"), "lib");
        Path links = Files.createDirectory(prefix.resolve("lib"));
        try (Stream<Path> files = Files.list(real)) {
            for (Path file : files.toList()) {
                Files.createSymbolicLink(links.resolve(file.getFileName()), file);
            }
        }
        assertFound("CONDA_PREFIX", prefix);
    }

    @Test
    void aToolkitThatIsNamedIsFound(@TempDir Path toolkit) throws Exception {
        install(toolkit, "lib64");
        assertFound("CUDA_HOME", toolkit);
        assertFound("CUDA_PATH", toolkit);
    }

    private static void assertFound(String variable, Path folder) throws Exception {
        Jvm jvm = Jvm.running(Main.class);
        List.of("FERRULE_NVRTC_LIBRARY", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX")
                .forEach(name -> jvm.variable(name, ""));
        assertEquals("[found]", jvm.variable(variable, folder.toString()).output());
    }

    /** Returns the folder of the libraries. */
    private static Path install(Path root, String libraries) throws IOException {
        Path folder = Files.createDirectories(root.resolve(libraries));
        Files.writeString(
                Files.createDirectory(root.resolve("include")).resolve("cuda_fp16.h"), "#define NAME found\n");
        try (Stream<Path> files = Files.list(Fake.nvrtc13().getParent())) {
            for (Path file :
                    files.filter(it -> !it.toString().contains(".alt.")).toList()) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
        return folder;
    }
}
