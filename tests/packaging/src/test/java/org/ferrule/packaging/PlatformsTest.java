package org.ferrule.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar that {@code ./dev jars all} builds. */
@Tag("release")
class PlatformsTest {
    private static final Path JAR = Checkout.jar("ferrule");

    @ParameterizedTest
    @CsvSource({
        "linux-x86_64/libferrule.so, 18, 3e00",
        "linux-aarch64/libferrule.so, 18, b700",
        "macos-x86_64/libferrule.dylib, 0, cffaedfe07000001",
        "macos-aarch64/libferrule.dylib, 0, cffaedfe0c000001",
        "windows-x86_64/ferrule.dll, 0, 4d5a"
    })
    void eachLibraryIsForItsPlatformAndNamesNoFolderOfTheBuilder(String name, int at, String mark) throws IOException {
        byte[] library = library(name);
        assertEquals(mark, HexFormat.of().formatHex(library, at, at + mark.length() / 2));
        String text = new String(library, ISO_8859_1);
        assertTrue(text.contains("Java_org_ferrule_internal_jni_Library_modelHash"));
        assertFalse(text.contains(Checkout.ROOT + "/") || text.contains("/registry/src/"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"linux-x86_64", "linux-aarch64"})
    void linuxNeedsOnlyGlibc217(String platform, @TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("library"), library(platform + "/libferrule.so"));
        int highest = Pattern.compile("GLIBC_2\\.([0-9]+)")
                .matcher(Command.output(folder, "readelf", "--version-info", "--wide", file))
                .results()
                .mapToInt(version -> Integer.parseInt(version.group(1)))
                .max()
                .orElseThrow();
        assertTrue(highest <= 17, "It needs glibc 2." + highest);
    }

    @Test
    void theJarIsUnder15MegabytesAndWithAnyOnePlatformUnder7() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            LongSummaryStatistics libraries = jar.stream()
                    .filter(entry -> entry.getName().startsWith("org/ferrule/internal/natives/"))
                    .mapToLong(ZipEntry::getCompressedSize)
                    .summaryStatistics();
            long whole = Files.size(JAR);
            long withOne = whole - libraries.getSum() + libraries.getMax();
            assertTrue(whole < 15_000_000, JAR + " has " + whole + " bytes");
            assertTrue(withOne < 7_000_000, "With only its largest library, it has " + withOne + " bytes");
        }
    }

    @Test
    void thisMachinePassesTheSelfTest() throws Exception {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        assertContains(Command.output(Checkout.ROOT, java, "-jar", JAR), "A kernel ran right.");
    }

    @Test
    void anEmulatedArmJvmPassesTheSelfTestOnOclgrind() throws Exception {
        String root = System.getenv("FERRULE_ARM_ROOT");
        assumeTrue(root != null, "FERRULE_ARM_ROOT names no ARM system; ./dev makes one where there is apt");
        String printed = Command.output(
                Path.of(root),
                "qemu-aarch64",
                "-L",
                root,
                "usr/lib/jvm/default-java/bin/java",
                "-Dferrule.opencl.library=" + root + "/usr/lib/oclgrind/liboclgrind-rt.so",
                // An emulated process cannot start another, so this is the part of `java -jar` that runs in the child.
                "-cp",
                JAR,
                "org.ferrule.SelfTest");
        assertContains(printed, "A kernel ran right.", "Java's own exceptions");
    }

    private static byte[] library(String name) throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            ZipEntry entry = jar.getEntry("org/ferrule/internal/natives/" + name);
            assertNotNull(entry, "The jar has no " + name);
            return jar.getInputStream(entry).readAllBytes();
        }
    }
}
