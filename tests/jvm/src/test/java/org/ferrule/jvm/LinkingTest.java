package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.jni.Library;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.CApi;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The jar's classes and its native library belong together. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads the Linux library")
class LinkingTest {
    private static final String LIBRARY = "org/ferrule/internal/natives/linux-"
            + System.getProperty("os.arch").replace("amd64", "x86_64") + "/libferrule.so";

    /** With no vendor's library to reach, each call is harmless, and gets as far as saying so. */
    static final class CallEverything {
        public static void main(String[] args) throws Exception {
            Library.load();
            int functions = 0;
            for (Class<?> library : CApi.LIBRARIES) {
                for (Class<?> type : CApi.packageOf(library)) {
                    for (Method method : type.getDeclaredMethods()) {
                        if (Modifier.isNative(method.getModifiers())) {
                            functions += call(method);
                        }
                    }
                }
            }
            System.out.println(functions);
        }

        private static int call(Method method) throws ReflectiveOperationException {
            method.setAccessible(true);
            try {
                method.invoke(
                        null,
                        Arrays.stream(method.getParameterTypes())
                                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                                .toArray());
                return 0;
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof UnavailableException)) {
                    throw e;
                }
                return method.getName().startsWith("c_") ? 1 : 0;
            }
        }
    }

    static final class Allocate {
        public static void main(String[] args) {
            try (HostBuffer buffer = HostBuffer.allocate(8)) {
                System.out.println("loaded " + buffer);
            } catch (UnavailableException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @Test
    void everyNativeMethodOfTheCApiLinks() throws Exception {
        int functions = CApi.LIBRARIES.stream()
                .mapToInt(it -> CApi.functionsOf(it).size())
                .sum();
        Jvm jvm = Jvm.running(CallEverything.class);
        for (String library :
                "cuda nvrtc opencl cudart cublas curand cufft cublaslt cusparse cusolver cudnn nccl".split(" ", -1)) {
            jvm.option("-Dferrule." + library + ".library=/nowhere");
        }
        assertTrue(functions > 2500);
        assertEquals(Integer.toString(functions), jvm.output());
    }

    /** These take handles, so they cannot be called with zeros. */
    @Test
    void everyInternalNativeMethodIsExported() throws Exception {
        String library = new String(library(), StandardCharsets.ISO_8859_1);
        int found = 0;
        for (Class<?> type : CApi.packageOf(Library.class)) {
            for (Method method : type.getDeclaredMethods()) {
                if (Modifier.isNative(method.getModifiers())) {
                    String symbol = "Java_" + type.getName().replace('.', '_') + "_" + method.getName();
                    assertTrue(library.contains(symbol + "\0"), symbol);
                    found++;
                }
            }
        }
        assertTrue(found > 40);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "elsewhere the hash is not in one piece")
    void aLibraryOfAnotherModelIsRefused(@TempDir Path folder) throws Exception {
        Field field = Class.forName("org.ferrule.internal.jni.Model").getDeclaredField("HASH");
        field.setAccessible(true);
        long hash = field.getLong(null);
        ByteBuffer library = ByteBuffer.wrap(library()).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at <= library.limit() - Long.BYTES; at++) {
            if (library.getLong(at) == hash) {
                library.putLong(at, hash + 1);
            }
        }
        Files.createDirectories(folder.resolve(LIBRARY).getParent());
        Files.write(folder.resolve(LIBRARY), library.array());
        Jvm jvm = Jvm.running(Allocate.class)
                .option("-cp")
                .option(folder + File.pathSeparator + System.getProperty("java.class.path"));
        assertContains(jvm.output(), Long.toHexString(hash), Long.toHexString(hash + 1), "Keep one Ferrule jar");
    }

    private static byte[] library() throws IOException {
        try (InputStream in = Library.class.getClassLoader().getResourceAsStream(LIBRARY)) {
            return in.readAllBytes();
        }
    }
}
