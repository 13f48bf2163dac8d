package org.ferrule.compilers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Language;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

/** A lambda's code is found and understood whichever way its class came to be. The build itself uses javac for Java 17. */
class CompilersTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String LANGUAGE = System.getProperty("tests.language");
    private static final String ALL_AGREE = Language.cases().size() + " cases";

    @TempDir
    Path folder;

    @OnEveryDevice
    void theSourceLauncherRunsKernels(Device device) throws Exception {
        assertEquals(ALL_AGREE, Jvm.running(LANGUAGE).on(device).output());
    }

    @OnEveryDevice
    void classesOfJava25RunWithItsLibrary(Device device) throws Exception {
        assertEquals(ALL_AGREE, Jvm.running(LANGUAGE).withJdk(25).on(device).output());
        assertEquals(
                "3 cases",
                Jvm.running(resource("Patterns.java").toString())
                        .withJdk(25)
                        .on(device)
                        .output());
    }

    @OnEveryDevice
    void jacocosProbesAreNoPartOfAKernel(Device device) throws Exception {
        Path coverage = folder.resolve("jacoco.exec");
        String agent =
                "-javaagent:" + System.getProperty("tests.jacoco") + "=includes=org.ferrule.*,destfile=" + coverage;
        assertEquals(
                ALL_AGREE, Jvm.running(Language.class).option(agent).on(device).output());
        assertTrue(new String(Files.readAllBytes(coverage), StandardCharsets.ISO_8859_1).contains("testing/Language"));
    }

    @OnEveryDevice
    void aKotlinLambdaRuns(Device device) throws Exception {
        String compiler = System.getProperty("tests.kotlin");
        String library = Arrays.stream(compiler.split(File.pathSeparator))
                .filter(jar -> jar.contains("kotlin-stdlib"))
                .collect(Collectors.joining(File.pathSeparator));
        String path = String.join(File.pathSeparator, folder.toString(), library, CLASS_PATH);
        Jvm.running("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler")
                .option("-XX:TieredStopAtLevel=1")
                .classPath(compiler)
                .output(
                        "-no-stdlib",
                        "-no-reflect",
                        "-cp",
                        path,
                        "-d",
                        folder.toString(),
                        resource("Loops.kt").toString());
        assertEquals(
                "[12.0, 23.0, 36.0]",
                Jvm.running("LoopsKt").classPath(path).on(device).output());
    }

    /** The files have another extension, so that the build neither compiles nor formats them. */
    private Path resource(String name) throws IOException {
        try (InputStream text = CompilersTest.class.getResourceAsStream("/" + name + ".txt")) {
            return Files.write(folder.resolve(name), text.readAllBytes());
        }
    }
}
