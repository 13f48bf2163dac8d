package org.ferrule;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.launch.BindingClass;
import org.ferrule.internal.launch.Launch;
import org.jspecify.annotations.Nullable;

/** Binds an interface through a {@link BindingClass}, whose methods write their arguments straight into a {@link Launch}. */
final class GeneratedBinding {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    /** Two threads, or two copies of Ferrule, may generate a class for one interface. */
    private static final AtomicInteger LAST_NUMBER = new AtomicInteger(System.identityHashCode(LOOKUP));

    private record Implementation(Constructor<?> constructor, List<Method> methods) {}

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
        return !type.isHidden() && type.getModule().isOpen(type.getPackageName(), GeneratedBinding.class.getModule());
    }

    /** {@code kernels} gives the kernel for each of the methods that {@link Binding#launchingMethods} lists. */
    static <T> T bind(Class<T> type, Function<Method, Kernel> kernels, String description) {
        Implementation implementation = IMPLEMENTATIONS.get(type);
        List<Method> methods = implementation.methods;
        Object[] parts = new Object[BindingClass.FIRST_LAUNCHER + methods.size()];
        for (Element element : Element.values()) {
            parts[element.code()] = new ScalarWriter(element);
        }
        parts[BindingClass.FIRST_LAUNCHER - 1] = description;
        for (int i = 0; i < methods.size(); i++) {
            parts[BindingClass.FIRST_LAUNCHER + i] = new Launcher(kernels.apply(methods.get(i)), methods.get(i));
        }
        try {
            return type.cast(implementation.constructor.newInstance((Object) parts));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A binding of " + type.getName(), e);
        }
    }

    private static Implementation implement(Class<?> type) throws ReflectiveOperationException {
        // Several of an interface's parents may declare the same method.
        Map<List<Object>, Method> distinct = new HashMap<>();
        Binding.launchingMethods(type)
                .forEach(it -> distinct.put(List.of(it.getName(), List.of(it.getParameterTypes())), it));
        List<Method> methods = new ArrayList<>(distinct.values());
        GeneratedBinding.class.getModule().addReads(type.getModule());
        MethodHandles.Lookup inside = MethodHandles.privateLookupIn(type, LOOKUP);
        String name = type.getName() + "$Bound" + Integer.toHexString(LAST_NUMBER.incrementAndGet());
        Class<?> generated = inside.defineClass(BindingClass.write(name, type, methods, CommandQueue.class));
        Constructor<?> constructor = generated.getConstructor(Object[].class);
        constructor.setAccessible(true);
        return new Implementation(constructor, methods);
    }

    private record ScalarWriter(Element element) implements ObjLongConsumer<Launch> {
        @Override
        public void accept(Launch launch, long bits) {
            launch.addScalar(element, bits);
        }
    }

    /** The steps of {@link Kernel#run}, as the generated class calls them. A step that fails ends the launch. */
    private static final class Launcher
            implements Function<Grid, Launch>,
                    BiConsumer<Launch, @Nullable Object>,
                    BiPredicate<Launch, @Nullable CommandQueue> {
        private final Kernel kernel;
        private final boolean hasQueue;

        Launcher(Kernel kernel, Method method) {
            this.kernel = kernel;
            this.hasQueue = method.getParameterTypes()[0] == CommandQueue.class;
        }

        @Override
        public Launch apply(Grid grid) {
            return kernel.begin(grid);
        }

        @Override
        public void accept(Launch launch, @Nullable Object argument) {
            try {
                kernel.writer.add(launch, argument);
            } catch (RuntimeException | Error e) {
                kernel.end(launch);
                throw e;
            }
        }

        @Override
        public boolean test(Launch launch, @Nullable CommandQueue queue) {
            try {
                kernel.submit(launch, hasQueue ? Objects.requireNonNull(queue, "queue") : kernel.device.defaultQueue());
                return true;
            } finally {
                kernel.end(launch);
            }
        }
    }
}
