package org.ferrule.internal.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.ferrule.Device;
import org.ferrule.parallel.Parallel;

/**
 * A loop body with a given amount of code, in methods of 10,000 bytecode instructions. This class is in the translator's package
 * so that it can run the translator without the device's compiler.
 */
public final class LargeMethods implements AutoCloseable {
    private static final int INSTRUCTIONS_PER_METHOD = 10_000;
    /** This has 40 instructions. */
    private static final String STATEMENTS =
            "if (x[i] > s) s = s * 31 + x[s & 7]; else s ^= i; for (int k = 0; k < i; k++) s -= x[k];";

    private final Device device;
    private final Path folder;
    private final URLClassLoader loader;
    private final Object body;

    public LargeMethods(Device device, int instructions) {
        this.device = device;
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        for (int method = 0; method < instructions / INSTRUCTIONS_PER_METHOD; method++) {
            methods.append("static int m" + method + "(int[] x, int i, int s) {");
            methods.append(STATEMENTS.repeat(INSTRUCTIONS_PER_METHOD / 40)).append("return s; }\n");
            calls.append("x[i] = m" + method + "(x, i, x[i]);\n");
        }
        try {
            folder = Files.createTempDirectory("ferrule-");
            Path source = Files.writeString(
                    folder.resolve("Large.java"),
                    "public class Large implements " + Parallel.Body.class.getCanonicalName()
                            + " { int[] x = {}; public void run(int i) {" + calls + "}" + methods + "}");
            ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString());
            loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Parallel.class.getClassLoader());
            body = loader.loadClass("Large").getConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("The large class cannot be made.", e);
        }
    }

    public Object translate() {
        Describer host = new Describer(device.info().backend(), body.getClass(), new Object[] {body});
        List<String> entry = List.of(host.classes.nameOf(Parallel.Body.class), "run", "");
        return Translation.of(Target.of(device), new Relaxed(false, false), "large", entry, 1, host);
    }

    @Override
    public void close() {
        try {
            loader.close();
            Files.delete(folder.resolve("Large.java"));
            Files.delete(folder.resolve("Large.class"));
            Files.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
