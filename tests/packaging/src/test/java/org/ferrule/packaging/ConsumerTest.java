package org.ferrule.packaging;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The installed artifact, in a project outside the checkout. Whatever runs must print its result and nothing else. */
class ConsumerTest {
    private static final String MAIN = "example.application.Main";
    private static final String MODULE = "example.application/" + MAIN;
    private static final String JARS = String.join(
            File.pathSeparator,
            "application/target/application-1.jar",
            "library/target/library-1.jar",
            Checkout.installed(Checkout.REPOSITORY, "ferrule", ".jar").toString());

    private static final String[] OPTIONS = OS.LINUX.isCurrentOs() ? new String[] {"-Pprecompile"} : new String[0];

    @TempDir
    static Path built;

    @BeforeAll
    static void mavenBuildsAndTests() throws Exception {
        Consumer.copyTo(built).buildWithMaven(Checkout.REPOSITORY, OPTIONS);
    }

    @Test
    void gradleBuildsAndTests(@TempDir Path folder) throws Exception {
        Consumer.copyTo(folder).buildWithGradle(Checkout.REPOSITORY, OPTIONS);
        assertHasPrecompiledKernels(folder.resolve("precompiled/build/libs/precompiled.jar"));
    }

    @Test
    void mavenPrecompiles() throws Exception {
        assertHasPrecompiledKernels(built.resolve("precompiled/target/precompiled-1.jar"));
    }

    /** Without an NVIDIA GPU, the refusal shows that the jar has a whole binary for those architectures. */
    private static void assertHasPrecompiledKernels(Path jar) throws Exception {
        assumeTrue(OPTIONS.length > 0, "./dev installs NVRTC only on Linux");
        String path = jar + File.pathSeparator + JARS;
        String printed = Command.run(
                        built,
                        tool("java.home", "java"),
                        "-Dferrule.nvrtc.library=absent",
                        "-cp",
                        path,
                        "example.precompiled.Main")
                .printed();
        assertTrue(printed.matches("(?s).*(\\b42$|made for sm_90 and compute_80, but opencl).*"), printed);
        try (ZipFile files = new ZipFile(jar.toFile())) {
            assertNotNull(files.getEntry("example/precompiled/main.bin"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"java.home", "tests.newerJdk"})
    void theClassPathTheModulePathAndAShadedJarWork(String jdk) throws Exception {
        Path java = tool(jdk, "java");
        String unnamed = "--enable-native-access=ALL-UNNAMED";
        assertEquals("42", Command.output(built, java, unnamed, "-cp", JARS, MAIN));
        assertEquals("42", Command.output(built, java, "--enable-native-access=org.ferrule", "-p", JARS, "-m", MODULE));
        assertEquals("42", Command.output(built, java, unnamed, "-cp", shaded("shaded"), MAIN));
    }

    @ParameterizedTest
    @ValueSource(strings = {"java.home", "tests.newerJdk"})
    void aJlinkImageWorks(String jdk, @TempDir Path folder) throws Exception {
        Path image = folder.resolve("image");
        Command.output(
                built, tool(jdk, "jlink"), "-p", JARS, "--add-modules", "example.application", "--output", image);
        assertEquals(
                "42",
                Command.output(folder, image.resolve("bin/java"), "--enable-native-access=org.ferrule", "-m", MODULE));
    }

    @Test
    void aModuleThatKeepsItsPackageClosedIsToldWhatToAdd(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("module-info.java"),
                "module example.library { requires org.ferrule; exports example.library; }");
        String patch = "example.library=library/target/library-1.jar";
        Path closed = folder.resolve("closed");
        Command.output(built, tool("java.home", "javac"), "-p", JARS, "--patch-module", patch, "-d", closed, source);
        Path jar = Files.copy(built.resolve("library/target/library-1.jar"), folder.resolve("closed.jar"));
        Command.output(closed, tool("java.home", "jar"), "--update", "--file", jar, "module-info.class");
        String path = jar + File.pathSeparator + JARS;
        Command refused = Command.run(built, tool("java.home", "java"), "-p", path, "-m", MODULE);
        assertContains(refused.printed(), "module example.library: opens example.library to org.ferrule;");
    }

    @Test
    void relocatedClassesSayWhatToChange() throws Exception {
        Command refused = Command.run(built, tool("java.home", "java"), "-cp", shaded("relocated"), MAIN);
        assertContains(refused.printed(), "UnavailableException", "Exclude org.ferrule from relocation.");
    }

    @Test
    void thePublicationIsWholeAndDependsOnNothing() throws Exception {
        String pom = Files.readString(Checkout.installed(Checkout.REPOSITORY, "ferrule", ".pom"));
        assertContains(pom, "<description>", "<license>", "<developer>", "published-with-gradle-metadata");
        assertFalse(pom.contains("<dependency>"), pom);
        assertHolds(".jar", "module-info.class", "META-INF/LICENSE", "META-INF/NOTICES-ferrule.txt");
        assertHolds("-sources.jar", "org/ferrule/Device.java", "org/ferrule/cuda/CU.java");
        assertHolds("-javadoc.jar", "org.ferrule/org/ferrule/Device.html");
    }

    private static void assertHolds(String ending, String... entries) throws Exception {
        try (ZipFile jar = new ZipFile(
                Checkout.installed(Checkout.REPOSITORY, "ferrule", ending).toFile())) {
            for (String entry : entries) {
                assertNotNull(jar.getEntry(entry), entry);
            }
        }
    }

    private static String shaded(String classifier) {
        return "application/target/application-1-" + classifier + ".jar";
    }

    private static Path tool(String jdkProperty, String name) {
        assumeFalse(System.getProperty(jdkProperty).isEmpty(), "JDK 25 is not installed");
        return Path.of(System.getProperty(jdkProperty), "bin", name);
    }
}
