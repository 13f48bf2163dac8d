package org.ferrule.internal.kernel;

import java.lang.StackWalker.Option;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.TranslatedKernel;
import org.jspecify.annotations.Nullable;

/**
 * The {@code JavaKernel} methods of one class, translated together.
 *
 * <p>A binary stores them as a list of words: the class's name, and for each method its name, its descriptor, and what {@link
 * Translation#save} adds. Users keep binaries, so a change to these words takes a new version of the engine's format.
 */
public final class KernelClass {
    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    private final Class<?> owner;
    private final Map<Method, Translation> translations = new LinkedHashMap<>();

    private KernelClass(Class<?> owner) {
        this.owner = owner;
    }

    /** Returns a program with these methods of one class. */
    public static Program compile(Device device, Relaxed relaxed, Class<?> owner, List<Method> methods) {
        Target target = Target.of(device);
        KernelClass kernels = translate(target, relaxed, owner, methods);
        return kernels.shownBy(device.compile(kernels.source(target, relaxed)));
    }

    /** Returns the binary of such a program for some of CUDA's architectures. */
    public static byte[] precompile(Relaxed relaxed, Class<?> owner, List<Method> methods, String[] architectures) {
        KernelClass kernels = translate(Target.ANY_CUDA_DEVICE, relaxed, owner, methods);
        return ACCESS.precompile(kernels.source(Target.ANY_CUDA_DEVICE, relaxed), architectures, kernels.save());
    }

    /** Has a program that was loaded from a binary show the methods that the binary's words describe. */
    public static Program restore(Program program, List<String> saved) {
        Iterator<String> words = saved.iterator();
        KernelClass kernels = new KernelClass(findClass(words.next()));
        while (words.hasNext()) {
            Method method = kernels.findMethod(words.next(), words.next());
            Describer host = describerOf(program.device().info().backend(), method);
            try {
                kernels.translations.put(method, Translation.restore(words, host));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        kernels.outdated(KernelMethod.nameOf(method) + ": " + e.getMessage()), e);
            }
        }
        return kernels.shownBy(program);
    }

    private static KernelClass translate(Target target, Relaxed relaxed, Class<?> owner, List<Method> methods) {
        KernelClass kernels = new KernelClass(owner);
        // Reflection lists methods in any order, and the compile cache needs the same text each time.
        for (Method method :
                methods.stream().sorted(Comparator.comparing(Method::getName)).toList()) {
            if (!Modifier.isStatic(method.getModifiers()) || method.getReturnType() != void.class) {
                throw new IllegalArgumentException(
                        KernelMethod.nameOf(method) + " is a @JavaKernel, so it must be static and return void.");
            } else if (kernels.translations.keySet().stream()
                    .anyMatch(it -> it.getName().equals(method.getName()))) {
                throw new IllegalArgumentException(
                        owner.getSimpleName() + " has two @JavaKernel methods that are called " + method.getName()
                                + ". A kernel is found by its name alone, so rename one.");
            }
            Describer host = describerOf(target.backend(), method);
            List<String> entry = List.of(host.classes.nameOf(owner), method.getName(), descriptorOf(method));
            String symbol = Sources.symbolFor(method.getName(), kernels.translations.size());
            Translation translation = Translation.of(target, relaxed, symbol, entry, 0, host);
            refuseWritesToJavaArrays(method, translation);
            kernels.translations.put(method, translation);
        }
        return kernels;
    }

    private static void refuseWritesToJavaArrays(Method method, Translation translation) {
        for (Translation.Parameter it : translation.parameters) {
            Node node = translation.nodes.get(it.node());
            if (it.isWritten() && node.guard != Node.Guard.DEVICE_ARRAY) {
                throw new IllegalArgumentException(KernelMethod.nameOf(method) + ": " + node.name()
                        + " is a Java array, which a @JavaKernel method can only read. Make it a parameter.");
            }
        }
    }

    private Source source(Target target, Relaxed relaxed) {
        String text = translations.values().stream().map(it -> it.text).collect(Collectors.joining("\n"));
        return Sources.of(target, relaxed, owner, text);
    }

    private Program shownBy(Program program) {
        Map<String, TranslatedKernel> kernels = new HashMap<>();
        translations.forEach(
                (method, it) -> kernels.put(method.getName(), new KernelMethod(program.device(), method, it)));
        return ACCESS.show(program, owner.getSimpleName(), kernels, save());
    }

    private List<String> save() {
        List<String> words = new ArrayList<>(List.of(owner.getName()));
        translations.forEach((method, translation) -> {
            words.addAll(List.of(method.getName(), descriptorOf(method)));
            translation.save(words);
        });
        return words;
    }

    private Method findMethod(String name, String descriptor) {
        return Arrays.stream(owner.getDeclaredMethods())
                .filter(it -> it.getName().equals(name) && descriptorOf(it).equals(descriptor))
                .findAny()
                .orElseThrow(
                        () -> new IllegalArgumentException(outdated("It has no method " + name + descriptor + ".")));
    }

    private String outdated(String difference) {
        return "The binary was made from another version of " + owner.getName() + ". " + difference
                + " Compile it again.";
    }

    /** Looks where the code that is loading the binary would, and then in the thread's context class loader. */
    private static Class<?> findClass(String name) {
        List<@Nullable ClassLoader> loaders = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> Stream.concat(
                                frames.map(frame -> frame.getDeclaringClass().getClassLoader()),
                                Stream.ofNullable(Thread.currentThread().getContextClassLoader()))
                        .distinct()
                        .toList());
        for (ClassLoader loader : loaders) {
            try {
                return Class.forName(name, false, loader);
            } catch (ClassNotFoundException e) {
                // The next loader may have it.
            }
        }
        throw new IllegalArgumentException("The binary has the Java kernels of " + name
                + ", which checks their arguments, but that class is not found.");
    }

    private static Describer describerOf(Backend backend, Method method) {
        Object[] declared = Arrays.stream(method.getParameters())
                .map(it -> new Describer.Declared(it.getType(), it.getParameterizedType()))
                .toArray();
        return new Describer(backend, method.getDeclaringClass(), declared);
    }

    private static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .descriptorString();
    }
}
