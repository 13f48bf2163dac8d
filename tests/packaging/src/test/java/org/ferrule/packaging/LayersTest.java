package org.ferrule.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The packages of the jar are layers, and each uses only those before it. docs/architecture.md draws them. */
class LayersTest {
    /** Names after {@code org.ferrule}. A C API and the internal package with its helpers are one layer. */
    private static final List<Set<String>> LAYERS = List.of(
            Set.of(".error"),
            Set.of(".internal.jni"),
            Set.of(".internal.life"),
            Set.of(".internal.failure", ".internal.substitutes"),
            Set.of(".internal.host"),
            Set.of(".internal.layout"),
            Set.of(".internal.launch"),
            Set.of(".memory"),
            Set.of(".internal.call"),
            Set.of(""),
            Set.of(".internal.interop"),
            Set.of(".internal.kernel"),
            Set.of(".internal.algorithm"),
            Set.of(".parallel"),
            Set.of(".opencl", ".internal.opencl"),
            Set.of(".cuda", ".internal.cuda"),
            Set.of(".cuda.nvrtc", ".cuda.runtime"),
            Set.of(".internal.maths"),
            Set.of(".cuda.cublas", ".cuda.cufft", ".cuda.curand"),
            Set.of(".cuda.cublaslt", ".cuda.cudnn", ".cuda.cusolver", ".cuda.cusparse", ".cuda.nccl"),
            Set.of(".internal.dropin"));

    /** By a class or a package, the classes above it that it may name. */
    private static final Map<String, Set<String>> EXCEPTIONS = Map.of(
            ".internal.host.HostAccess", Set.of("HostBuffer", "Struct", "StructBuffer"),
            ".Adapters", Set.of("ObjectAccess", "CapturedWork", "KernelAccess"),
            ".KernelAdapters", Set.of("KernelAccess", "Sequence", "TranslatedKernel"),
            ".SequenceLaunches", Set.of("Sequence"),
            ".Kernel", Set.of("TranslatedKernel"),
            ".Program", Set.of("TranslatedKernel", "KernelClass"),
            ".TranslatedLaunches", Set.of("TranslatedKernel"),
            ".Capture", Set.of("CapturedWork"),
            ".Device", Set.of("ObjectAccess"),
            ".internal.layout", Set.of("Aligned", "Backend", "Length", "Packed"));

    private static final Pattern CLASS = Pattern.compile("org\\.ferrule((?:\\.[a-z]+)*)\\.(\\w+)(?=[.;(\\s])");
    private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|(?m)^package [^;]*;");

    @Test
    void noPackageUsesOneAboveIt() throws IOException {
        List<String> faults = new ArrayList<>();
        int files = 0;
        for (String folder : List.of("main", "generated")) {
            Path root = Checkout.ROOT.resolve("java/ferrule/src/" + folder + "/java/org/ferrule");
            try (Stream<Path> all = Files.walk(root)) {
                for (Path file : all.filter(Files::isRegularFile).toList()) {
                    String name = "."
                            + root.relativize(file)
                                    .toString()
                                    .replace(".java", "")
                                    .replaceAll("[/\\\\]", ".");
                    faults.addAll(faults(name, Files.readString(file)));
                    files++;
                }
            }
        }
        assertEquals(List.of(), faults);
        assertTrue(files > 300, files + " files");
    }

    @Test
    void aUseAgainstTheDirectionIsFound() {
        String source = """
                import org.ferrule.error.DriverException;
                import org.ferrule.Device;
                /** See {@link org.ferrule.Kernel}. */
                class Resource { org.ferrule.memory.HostBuffer buffer; }
                """;
        assertEquals(
                List.of(".internal.life.Resource uses .Device", ".internal.life.Resource uses .memory.HostBuffer"),
                faults(".internal.life.Resource", source));
    }

    private static List<String> faults(String name, String source) {
        String own = name.substring(0, name.lastIndexOf('.'));
        Set<String> allowed = EXCEPTIONS.getOrDefault(name, EXCEPTIONS.getOrDefault(own, Set.of()));
        List<String> faults = new ArrayList<>();
        Matcher use = CLASS.matcher(COMMENT.matcher(source).replaceAll(""));
        while (use.find()) {
            if (layerOf(use.group(1)) > layerOf(own) && !allowed.contains(use.group(2))) {
                faults.add(name + " uses " + use.group(1) + "." + use.group(2));
            }
        }
        return faults;
    }

    private static int layerOf(String name) {
        return IntStream.range(0, LAYERS.size())
                .filter(index -> LAYERS.get(index).contains(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("org.ferrule" + name + " is in no layer"));
    }
}
