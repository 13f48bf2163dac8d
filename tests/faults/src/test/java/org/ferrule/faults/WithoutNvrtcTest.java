package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.error.CompileException;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.StoredBinaries;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real NVRTC compiles, and is then hidden. The fake driver runs no kernel, so these tests reach only the checks. */
class WithoutNvrtcTest {
    private static final String HIDE = "-Dferrule.nvrtc.library=absent";

    static final class Cached {
        record Pair(float first, float second) {}

        public static void main(String[] args) {
            try (Device device = Device.best()) {
                DeviceArray<float[]> x = device.allocate(float[].class, 1);
                String text =
                        "#include <cuda_fp16.h>\nstruct Pair { float first, second; };\n__global__ void k(Pair, float*) {}";
                device.compile(Source.of(text + args[0])).kernel("k").launch(Grid.exactly(1), new Pair(0, 1), x);
            }
        }
    }

    @BeforeEach
    void needNvrtc() {
        Fake.nvrtc13();
    }

    @Test
    void binariesOfEachFormatLoadAndCheckTheirArguments(@TempDir Path folder) throws Exception {
        StoredBinaries.write(folder, "sm_80", "sm_90a");
        Jvm jvm = Jvm.running(StoredBinaries.class)
                .variable("FAKE_ANY_KERNEL", "1")
                .option(HIDE);
        assertEquals("checked", jvm.output("fake", folder.toString()));
        assertContains(
                jvm.variable("FAKE_CUDA_CAPABILITY", "12")
                        .run("fake", folder.toString())
                        .err(),
                "made for sm_80 and sm_90a, but cuda:0 is sm_120");
    }

    @Test
    void aFilledCacheServesTheSameSourceAndNoOther(@TempDir Path folder) throws Exception {
        Jvm jvm = Jvm.running(Cached.class)
                .variable("FAKE_ANY_KERNEL", "1")
                .option("-Dferrule.cache.dir=" + folder.resolve("cache"));
        jvm.output(" ");
        assertEquals("", jvm.option(HIDE).output(" "));
        assertContains(jvm.run(";").err(), "UnavailableException", "NVRTC");
    }

    @Test
    void precompileSaysWhatItCannotDo() {
        Source source = StoredBinaries.SOURCE;
        assertRefused(source::precompile, "at least one architecture");
        assertRefused(() -> source.precompile("sm_90 -G"), "no architecture \"sm_90 -G\"", "sm_80, sm_86");
        assertRefused(() -> source.option("-arch=sm_80").precompile("sm_90"), "-arch=sm_80");
        assertRefused(() -> source.option("-rdc=true").precompile("sm_90"), "Program.binary()");
        assertFails(CompileException.class, () -> Source.of("oops").precompile("sm_90"), "source.cu(1)");
    }
}
