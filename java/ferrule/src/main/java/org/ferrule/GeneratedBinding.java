package org.ferrule;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.launch.ForwardingClass;
import org.ferrule.internal.launch.Launch;

/**
 * Binds an interface through a class that is generated for it, so that a launch allocates nothing. Each method calls a
 * method handle that writes its arguments straight into a {@link Launch}.
 */
final class GeneratedBinding {
    /** A method handle has room for 255 words of parameters, and those here take a few more than their method. */
    private static final int MOST_PARAMETERS = 120;

    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    /** Two threads, or two copies of Ferrule, may generate a class for one interface. */
    private static final AtomicInteger LAST_NUMBER = new AtomicInteger(System.identityHashCode(LOOKUP));

    /** The last of the methods is {@code toString}. */
    private record Implementation(MethodHandle constructor, List<Method> methods) {}

    private static final ClassValue<Implementation> IMPLEMENTATIONS = new ClassValue<>() {
        @Override
        protected Implementation computeValue(Class<?> type) {
            try {
                return implement(type);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("A class for " + type.getName(), e);
            }
        }
    };

    private GeneratedBinding() {}

    /** The class must be defined in the interface's own package, which a named module may forbid. */
    static boolean canBind(Class<?> type) {
        return !type.isHidden()
                && type.getModule().isOpen(type.getPackageName(), GeneratedBinding.class.getModule())
                && Arrays.stream(type.getMethods()).allMatch(method -> method.getParameterCount() <= MOST_PARAMETERS);
    }

    /** {@code kernels} gives the kernel for each of the methods that {@link Binding#launchingMethods} lists. */
    static <T> T bind(Class<T> type, Function<Method, Kernel> kernels, String description) {
        Implementation implementation = IMPLEMENTATIONS.get(type);
        List<Method> methods = implementation.methods;
        MethodHandle[] handles = new MethodHandle[methods.size()];
        try {
            for (int i = 0; i < handles.length - 1; i++) {
                handles[i] = launcher(
                        kernels.apply(methods.get(i)), List.of(methods.get(i).getParameterTypes()));
            }
            handles[handles.length - 1] = MethodHandles.constant(Object.class, description);
            return type.cast((Object) implementation.constructor.invokeExact(handles));
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError("A binding of " + type.getName(), e);
        }
    }

    private static Implementation implement(Class<?> type) throws ReflectiveOperationException {
        // Several of an interface's parents may declare the same method.
        Map<List<Object>, Method> distinct = new HashMap<>();
        Binding.launchingMethods(type)
                .forEach(it -> distinct.put(List.of(it.getName(), List.of(it.getParameterTypes())), it));
        List<Method> methods = new ArrayList<>(distinct.values());
        methods.add(Object.class.getMethod("toString"));
        GeneratedBinding.class.getModule().addReads(type.getModule());
        MethodHandles.Lookup inside = MethodHandles.privateLookupIn(type, LOOKUP);
        String name = type.getName() + "$Bound" + Integer.toHexString(LAST_NUMBER.incrementAndGet());
        Class<?> generated = inside.defineClass(ForwardingClass.write(name, type, methods));
        MethodHandle constructor = inside.findConstructor(generated, methodType(void.class, MethodHandle[].class));
        return new Implementation(constructor.asType(methodType(Object.class, MethodHandle[].class)), methods);
    }

    /** Returns a handle that does what {@link Kernel#run} does, for a method with these parameters. */
    private static MethodHandle launcher(Kernel kernel, List<Class<?>> declared) throws ReflectiveOperationException {
        boolean hasQueue = declared.get(0) == CommandQueue.class;
        List<Class<?>> arguments = declared.subList(hasQueue ? 2 : 1, declared.size());
        // Each step takes the launch, the queue, the grid and the arguments.
        MethodType steps = methodType(void.class, arguments)
                .insertParameterTypes(0, Launch.class, CommandQueue.class, Grid.class)
                .erase();
        MethodHandle body = step(
                steps, method(kernel, "submit", void.class, Launch.class, CommandQueue.class, Grid.class), 0, 1, 2);
        MethodHandle end = step(steps, method(kernel, "end", void.class, Launch.class), 0);
        MethodHandle fence =
                LOOKUP.findStatic(Reference.class, "reachabilityFence", methodType(void.class, Object.class));
        for (int at = steps.parameterCount() - 1; at >= 3; at--) {
            body = MethodHandles.foldArguments(body, step(steps, adder(kernel, steps.parameterType(at)), 0, at));
            if (!steps.parameterType(at).isPrimitive()) {
                end = MethodHandles.foldArguments(end, step(steps, fence, at));
            }
        }
        MethodHandle guarded = MethodHandles.tryFinally(body, MethodHandles.dropArguments(end, 0, Throwable.class));
        MethodHandle begin =
                MethodHandles.insertArguments(method(kernel, "begin", Launch.class, int.class), 0, arguments.size());
        MethodHandle whole = MethodHandles.foldArguments(guarded, begin);
        return hasQueue ? whole : MethodHandles.insertArguments(whole, 0, kernel.device.defaultQueue());
    }

    /** Returns a {@code void (Launch, T)} that adds an argument. */
    private static MethodHandle adder(Kernel kernel, Class<?> type) throws ReflectiveOperationException {
        if (!type.isPrimitive()) {
            return method(kernel.writer, "add", void.class, Launch.class, Object.class);
        }
        MethodHandle add =
                LOOKUP.findVirtual(Launch.class, "addScalar", methodType(void.class, Element.class, long.class));
        MethodHandle bits = type == float.class
                ? LOOKUP.findStatic(Float.class, "floatToRawIntBits", methodType(int.class, type))
                : type == double.class
                        ? LOOKUP.findStatic(Double.class, "doubleToRawLongBits", methodType(long.class, type))
                        : MethodHandles.identity(type);
        return MethodHandles.filterArguments(
                MethodHandles.insertArguments(erased(add), 1, Objects.requireNonNull(Element.ofType(type))),
                1,
                MethodHandles.explicitCastArguments(bits, methodType(long.class, type)));
    }

    /** Returns a handle of the type {@code steps} that passes some of its parameters on to {@code action}. */
    private static MethodHandle step(MethodType steps, MethodHandle action, int... parameters) {
        return MethodHandles.permuteArguments(action, steps, parameters);
    }

    private static MethodHandle method(Object receiver, String name, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        return erased(LOOKUP.bind(receiver, name, methodType(result, parameters)));
    }

    /** The JDK caches the types that some of its combinators were last used with, which would keep Ferrule's class loader. */
    private static MethodHandle erased(MethodHandle handle) {
        return handle.asType(handle.type().erase());
    }
}
