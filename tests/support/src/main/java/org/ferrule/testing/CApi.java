package org.ferrule.testing;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.cuda.cublaslt.CUBLASLT;
import org.ferrule.cuda.cudnn.CUDNN;
import org.ferrule.cuda.cufft.CUFFT;
import org.ferrule.cuda.curand.CURAND;
import org.ferrule.cuda.cusolver.CUSOLVER;
import org.ferrule.cuda.cusparse.CUSPARSE;
import org.ferrule.cuda.nccl.NCCL;
import org.ferrule.cuda.nvrtc.NVRTC;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.ferrule.opencl.CL;

/** Finds the classes and members of the C API, for the tests that go over all of them. */
public final class CApi {
    public static final List<Class<?>> LIBRARIES = List.of(
            CL.class,
            CU.class,
            NVRTC.class,
            CUDART.class,
            CUBLAS.class,
            CURAND.class,
            CUFFT.class,
            CUBLASLT.class,
            CUSPARSE.class,
            CUSOLVER.class,
            CUDNN.class,
            NCCL.class);

    private static final Map<Class<?>, Integer> SIZES = Map.of(
            void.class, 0, byte.class, 1, short.class, 2, int.class, 4, long.class, 8, float.class, 4, double.class, 8);

    private CApi() {}

    /** Returns the top-level classes in the package of one of Ferrule's classes, whether public or not. */
    public static List<Class<?>> packageOf(Class<?> member) throws IOException, ClassNotFoundException {
        Path root;
        try {
            root = Path.of(
                    member.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
        String folder = member.getPackageName().replace('.', '/');
        List<Class<?>> classes = new ArrayList<>();
        try (FileSystem jar = Files.isDirectory(root) ? null : FileSystems.newFileSystem(root);
                Stream<Path> files = Files.list(jar == null ? root.resolve(folder) : jar.getPath(folder))) {
            for (String file :
                    files.map(path -> path.getFileName().toString()).sorted().toList()) {
                if (file.matches("\\w+\\.class")) {
                    classes.add(Class.forName(member.getPackageName() + "." + file.replace(".class", "")));
                }
            }
        }
        return classes;
    }

    /** Returns the public classes of a library. */
    public static List<Class<?>> classesOf(Class<?> library) throws IOException, ClassNotFoundException {
        return packageOf(library).stream()
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .toList();
    }

    public static List<Class<?>> allClasses() throws IOException, ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (Class<?> library : LIBRARIES) {
            classes.addAll(classesOf(library));
        }
        return classes;
    }

    /** Returns the {@code n} functions of a library. */
    public static List<Method> functionsOf(Class<?> library) {
        Set<String> natives = Arrays.stream(library.getDeclaredMethods())
                .filter(method -> Modifier.isNative(method.getModifiers()))
                .map(Method::getName)
                .collect(Collectors.toSet());
        return Arrays.stream(library.getDeclaredMethods())
                .filter(method -> method.getName().startsWith("n") && natives.contains(nativeOf(method)))
                .toList();
    }

    /** Returns the name of the private native method that an {@code n} function calls. */
    public static String nativeOf(Method function) {
        return "c_" + function.getName().substring(1);
    }

    public static int constant(Class<?> type, String name) throws ReflectiveOperationException {
        return type.getField(name).getInt(null);
    }

    public static Number addressOf(Object handle) throws ReflectiveOperationException {
        return (Number) handle.getClass().getMethod("address").invoke(handle);
    }

    public static int sizeOf(Class<?> primitive) {
        return Objects.requireNonNull(SIZES.get(primitive));
    }

    /** Returns the accessors of the member that has this offset constant. A nested union has none. */
    public static List<Method> accessors(Class<?> type, String constant) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> !Modifier.isStatic(method.getModifiers()) && !method.isSynthetic())
                .filter(method -> method.getName().matches("(?i)" + constant + "_?"))
                .toList();
    }

    /** Returns how many bytes a member's accessors take it to have. */
    public static OptionalLong memberSize(Class<?> struct, String constant) throws ReflectiveOperationException {
        List<Method> accessors = accessors(struct, constant);
        Optional<Method> getter =
                accessors.stream().filter(it -> it.getParameterCount() == 0).findAny();
        if (getter.isEmpty()) {
            return OptionalLong.empty();
        }
        Class<?> type = getter.get().getReturnType();
        if (accessors.stream().anyMatch(it -> Arrays.equals(it.getParameterTypes(), new Class<?>[] {long.class}))) {
            return OptionalLong.of(Long.BYTES);
        } else if (type.isPrimitive() || type.isRecord()) {
            return OptionalLong.of(sizeOf(type.isRecord() ? type.getRecordComponents()[0].getType() : type));
        }
        Object view = getter.get().invoke(struct.getMethod("create").invoke(null));
        return OptionalLong.of(view instanceof Struct<?> nested ? nested.sizeof() : ((HostBuffer) view).size());
    }
}
