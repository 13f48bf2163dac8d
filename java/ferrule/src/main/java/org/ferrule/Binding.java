package org.ferrule;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ferrule.internal.layout.Modules;
import org.jspecify.annotations.Nullable;

/**
 * Pairs an interface's methods with kernels, for {@link Program#bind}. Where no {@link GeneratedBinding} is possible, it also
 * serves the calls of a proxy.
 */
final class Binding implements InvocationHandler {
    /** {@code grid} is the grid's place among the method's parameters, which is 1 after a queue. */
    private record Target(Kernel kernel, int grid) {}

    private record Call(Method method, Target target) {}

    private final Program program;
    private final Class<?> type;
    private final Map<Method, Target> targets = new HashMap<>();
    private final Map<Method, MethodHandle> hiddenDefaults = new HashMap<>();
    /** Comparing methods for equality would show in the cost of a launch. Its fields are final, so threads may race. */
    private @Nullable Call latest;

    private Binding(Program program, Class<?> type) {
        this.program = program;
        this.type = type;
    }

    static <T> T of(Program program, Class<T> type) {
        return of(program, type, GeneratedBinding.canBind(type));
    }

    static <T> T of(Program program, Class<T> type, boolean generate) {
        if (!type.isInterface() || type.isSealed()) {
            throw new IllegalArgumentException(
                    type.getTypeName() + " cannot be bound: that takes an interface that is not sealed.");
        }
        Binding binding = new Binding(program, type);
        launchingMethods(type).forEach(binding::add);
        if (generate) {
            return GeneratedBinding.bind(
                    type, method -> Objects.requireNonNull(binding.targets.get(method)).kernel, binding.toString());
        }
        Arrays.stream(type.getMethods()).filter(Method::isDefault).forEach(binding::addDefault);
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, binding));
    }

    /** Returns the methods of an interface that stand for kernels. */
    static List<Method> launchingMethods(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && !isOfObject(method))
                .toList();
    }

    @Override
    public String toString() {
        return type.getSimpleName() + " bound to " + program;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A proxy passes the same Method each time.
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Call call = latest;
        if (call == null || call.method != method) {
            Target target = targets.get(method);
            if (target == null) {
                return invokeOther(proxy, method, arguments);
            }
            call = new Call(method, target);
            latest = call;
        }
        Target target = call.target;
        CommandQueue queue = target.grid == 0 ? program.device().defaultQueue() : (CommandQueue) arguments[0];
        target.kernel.run(queue, (Grid) arguments[target.grid], arguments, target.grid + 1);
        return null;
    }

    @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
    private @Nullable Object invokeOther(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            MethodHandle hidden = hiddenDefaults.get(method);
            return hidden == null
                    ? InvocationHandler.invokeDefault(proxy, method, arguments)
                    : hidden.bindTo(proxy).invokeWithArguments(arguments);
        }
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            default -> toString();
        };
    }

    private void add(Method method) {
        String name = type.getSimpleName() + "." + method.getName();
        List<Parameter> parameters = List.of(method.getParameters());
        int grid = !parameters.isEmpty() && parameters.get(0).getType() == CommandQueue.class ? 1 : 0;
        if (method.getReturnType() != void.class
                || parameters.size() == grid
                || parameters.get(grid).getType() != Grid.class) {
            throw new IllegalArgumentException(
                    name
                            + " must return void, and take a Grid, or a CommandQueue and a Grid, before the kernel's arguments.");
        }
        KernelName named = method.getAnnotation(KernelName.class);
        try {
            Kernel kernel = program.kernel(named == null ? method.getName() : named.value());
            kernel.checkTypes(parameters.subList(grid + 1, parameters.size()));
            targets.put(method, new Target(kernel, grid));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + " cannot be bound. " + Objects.requireNonNull(e.getMessage()), e);
        }
    }

    /** The JDK calls a default method only for those who could name its interface. */
    private void addDefault(Method method) {
        Class<?> owner = method.getDeclaringClass();
        Module ferrule = Binding.class.getModule().addReads(owner.getModule());
        if (!Modifier.isPublic(owner.getModifiers())
                || !owner.getModule().isExported(owner.getPackageName(), ferrule)) {
            try {
                MethodHandles.Lookup inside = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
                hiddenDefaults.put(
                        method, inside.unreflectSpecial(method, owner).asFixedArity());
            } catch (IllegalAccessException e) {
                throw Modules.notOpen(owner);
            }
        }
    }

    private static boolean isOfObject(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(it -> it.getName().equals(method.getName())
                        && Arrays.equals(it.getParameterTypes(), method.getParameterTypes()));
    }
}
