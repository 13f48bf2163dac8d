package org.ferrule.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Source;
import org.ferrule.testing.Compiles;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
    /** Takes a folder with answer.h, and an option. */
    static final class Answer {
        public static void main(String[] args) {
            Source source = Kernels.source(
                    "#define SETTINGS <answer.h>\n#include SETTINGS\nKERNEL answer(GLOBAL float* out) { *out = BASE + MORE + GAIN; }");
            try (Device device = Device.best()) {
                DeviceArray<float[]> out = device.allocate(float[].class, 1);
                device.compile(source.option("-I" + args[0]).option(args[1]).define("GAIN", 0.5f))
                        .kernel("answer")
                        .launch(Grid.exactly(1), out);
                System.out.println(out.download()[0]);
            }
        }
    }

    /** Passes three kinds of record, whose structs are declared for it if its argument is true. */
    static final class Records {
        record First(int a) {}

        record Second(int b) {}

        record Third(int c) {}

        public static void main(String[] args) {
            String kernel = "#include <ferrule.h>\n"
                    + "kernel void add(global First* x, Second y, Third z) { x->a = y.b + z.c; }";
            String structs = "typedef struct { int a; } First; typedef struct { int b; } Second;"
                    + "typedef struct { int c; } Third;\n";
            Source source = Boolean.parseBoolean(args[0])
                    ? Source.of(kernel)
                            .declare(First.class)
                            .declare(Second.class)
                            .declare(Third.class)
                    : Source.of(structs + kernel);
            try (Device device = Device.best()) {
                DeviceArray<First[]> out = device.allocate(First[].class, 1);
                device.compile(source).kernel("add").launch(Grid.exactly(1), out, new Second(2), new Third(3));
                System.out.println(out.download()[0].a());
            }
        }
    }

    @TempDir
    Path folder;

    @OnEveryDevice
    void whateverChangesIsCompiledAgain(Device device) throws Exception {
        Jvm jvm = jvm(device);
        assertTrue(compiles(jvm, "-DMORE=1", "41.5"));
        assertFalse(compiles(jvm, "-DMORE=1", "41.5"));
        assertEquals(
                "rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("cache"))));
        assertTrue(compiles(jvm, "-DMORE=2", "42.5"));
        Files.writeString(folder.resolve("answer.h"), "#define BASE 50 // café", StandardCharsets.ISO_8859_1);
        assertTrue(compiles(jvm, "-DMORE=2", "52.5"));
    }

    @OnEveryDevice
    void aKernelsOwnStructsCostOneCompileAndDeclaredOnesNone(Device device) throws Exception {
        Jvm jvm = Compiles.logged(Records.class, device, folder);
        Jvm.Result declared = jvm.run("true");
        Jvm.Result own = jvm.run("false");
        assertEquals(List.of("5", "5"), List.of(declared.out(), own.out()));
        assertEquals(1, Compiles.countIn(declared), declared::toString);
        assertEquals(2, Compiles.countIn(own), own::toString);
        assertEquals(0, Compiles.countIn(jvm.run("false")));
    }

    @OnEveryDevice(Backend.OPENCL)
    void anotherDriverGetsNothingOfTheFirstOnes(Device device) throws Exception {
        assumeTrue(device.info().driver().contains("PoCL"), "only PoCL has two drivers for one processor");
        assertTrue(compiles(jvm(device), "-DMORE=1", "41.5"));
        assertTrue(compiles(jvm(device).variable("POCL_DEVICES", "basic"), "-DMORE=1", "41.5"));
    }

    @OnEveryDevice
    void twoJvmsWriteAtOnceAndADamagedEntryIsReplaced(Device device) throws Exception {
        Jvm jvm = jvm(device);
        Jvm rival = jvm(device);
        FutureTask<Boolean> other = new FutureTask<>(() -> compiles(rival, "-DMORE=1", "41.5"));
        new Thread(other).start();
        boolean compiled = compiles(jvm, "-DMORE=1", "41.5");
        assertTrue(other.get() || compiled);
        assertFalse(compiles(jvm, "-DMORE=1", "41.5"));
        for (Path entry : entries()) {
            Files.write(entry, Arrays.copyOf(Files.readAllBytes(entry), (int) Files.size(entry) - 1));
        }
        assertTrue(compiles(jvm, "-DMORE=1", "41.5"));
        assertFalse(compiles(jvm, "-DMORE=1", "41.5"));
    }

    @OnEveryDevice
    void aCacheThatCannotBeWrittenIsNoFailure(Device device) throws Exception {
        // Permissions do not stop root, but a file in the folder's place does.
        Files.createFile(folder.resolve("cache"));
        assertTrue(compiles(jvm(device), "-DMORE=1", "41.5"));
    }

    @OnEveryDevice
    void aSizeOfZeroTurnsItOff(Device device) throws Exception {
        assertTrue(compiles(jvm(device).option("-Dferrule.cache.size=0"), "-DMORE=1", "41.5"));
        assertFalse(Files.exists(folder.resolve("cache")));
    }

    /** Its locale writes a decimal comma, and its file names and streams are ASCII. */
    private Jvm jvm(Device device) throws IOException {
        Files.writeString(folder.resolve("answer.h"), "#define BASE 40");
        return Compiles.logged(Answer.class, device, folder)
                .option("-Duser.language=de")
                .variable("LC_ALL", "C");
    }

    private boolean compiles(Jvm jvm, String option, String expected) throws IOException, InterruptedException {
        Jvm.Result result = jvm.run(folder.toString(), option);
        assertEquals(expected, result.out(), result::toString);
        return Compiles.countIn(result) > 0;
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> all = Files.list(folder.resolve("cache"))) {
            return all.toList();
        }
    }
}
