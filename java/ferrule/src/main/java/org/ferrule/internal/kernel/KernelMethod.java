package org.ferrule.internal.kernel;

import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.internal.interop.TranslatedKernel;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.kernel.Translation.Role;
import org.jspecify.annotations.Nullable;

/** A static method as a kernel. It checks a launch's arguments against the method's own parameters. */
final class KernelMethod implements TranslatedKernel {
    /** A CPU device keeps the private arrays of a whole group on one thread's stack. A default group never needs more than this. */
    private static final long MOST_STACK_BYTES = 2 << 20;

    private final Device device;
    private final Method method;
    private final Class<?>[] types;
    private final Translation translation;

    KernelMethod(Device device, Method method, Translation translation) {
        this.device = device;
        this.method = method;
        this.types = method.getParameterTypes();
        this.translation = translation;
    }

    @Override
    public String symbol() {
        return translation.symbol;
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(method.getParameters());
    }

    @Override
    public boolean writes(int parameter) {
        int place = placeOf(parameter, Role.ELEMENTS);
        return place >= 0 && translation.parameters.get(place).isWritten();
    }

    @Override
    public int placeOf(int parameter) {
        return types[parameter].isPrimitive() ? placeOf(parameter, Role.VALUE) : -1;
    }

    @Override
    public int maxGroupSize() {
        boolean isOnStack = device.info().kind() == DeviceInfo.Kind.CPU && translation.privateBytes > 0;
        return isOnStack ? (int) (MOST_STACK_BYTES / translation.privateBytes) : Integer.MAX_VALUE;
    }

    @Override
    public Call call(@Nullable Object[] given) {
        checkCount(given.length);
        @Nullable Object[] arguments = given.clone();
        for (int i = 0; i < arguments.length; i++) {
            Element wanted = types[i].isPrimitive() ? Element.ofType(types[i]) : null;
            if (wanted != null && arguments[i] != null && Element.ofValue(arguments[i]) != wanted) {
                arguments[i] = converted(arguments[i], wanted);
            }
        }
        @Nullable Object[] values = new Object[translation.nodes.size()];
        Node unfit = translation.read(arguments, values);
        if (unfit != null) {
            throw refusal(unfit, values[unfit.number]);
        }
        return new Invocation(device, translation, values, new int[0]).call();
    }

    @Override
    public void checkTypes(List<Parameter> declared) {
        checkCount(declared.size());
        for (int i = 0; i < types.length; i++) {
            Parameter given = declared.get(i);
            Element from = Element.ofType(given.getType());
            Element to = Element.ofType(types[i]);
            boolean hasOtherElements = given.getParameterizedType() instanceof ParameterizedType it
                    && it.getActualTypeArguments()[0] instanceof Class<?> elements
                    && elements != types[i];
            boolean fits = (from != null && to != null)
                    ? from == to || (types[i].isPrimitive() && mayConvert(from, to))
                    : types[i].isArray()
                            ? given.getType() == DeviceArray.class && !hasOtherElements
                            : given.getType().isAssignableFrom(types[i]);
            if (!fits) {
                throw mismatch(i, "a " + given.getParameterizedType().getTypeName());
            }
        }
    }

    @Override
    public String toString() {
        return nameOf(method);
    }

    static String nameOf(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(
                        ", ", method.getDeclaringClass().getSimpleName() + "." + method.getName() + "(", ")"));
    }

    private int placeOf(int parameter, Role role) {
        return IntStream.range(0, translation.parameters.size())
                .filter(place -> {
                    Translation.Parameter it = translation.parameters.get(place);
                    return it.role() == role && isArgument(translation.nodes.get(it.node()), parameter);
                })
                .findFirst()
                .orElse(-1);
    }

    private void checkCount(int count) {
        if (count != types.length) {
            throw new IllegalArgumentException(
                    this + " takes " + types.length + " arguments, but is given " + count + ".");
        }
    }

    private RuntimeException refusal(Node node, @Nullable Object value) {
        if (node.isStatic()) {
            return new IllegalStateException(
                    this + " was compiled while the field " + (node.field == null ? "" : node.field.getName())
                            + " held another kind of value. Compile it again.");
        }
        Node root = node;
        while (root.parent != null) {
            root = root.parent;
        }
        String what = value == null
                ? "null"
                : value instanceof DeviceArray<?> || Element.ofValue(value) != null
                        ? (value instanceof DeviceArray<?> ? "" : "the " + Element.ofValue(value) + " ") + value
                        : "a Java " + value.getClass().getSimpleName();
        return mismatch(root.index, root == node ? what : "a record that holds " + what);
    }

    private IllegalArgumentException mismatch(int index, String what) {
        String wanted = (types[index].isArray() ? "a DeviceArray of " : "a ") + types[index].getSimpleName();
        return new IllegalArgumentException(
                this + ": argument " + (index + 1) + " is " + what + ", but the method takes " + wanted + ".");
    }

    private static boolean isArgument(Node node, int parameter) {
        return node.step == Node.Step.ARGUMENT && node.index == parameter;
    }

    /** As for a kernel in C, an integer passes if it fits, and a float passes for a double. Anything else stays as it is. */
    private static @Nullable Object converted(@Nullable Object value, Element wanted) {
        Element given = Element.ofValue(value);
        if (value == null || given == null || !mayConvert(given, wanted)) {
            return value;
        }
        long bits = given.bits(value);
        return switch (wanted) {
            case BYTE -> bits == (byte) bits ? (Object) (byte) bits : value;
            case SHORT -> bits == (short) bits ? (Object) (short) bits : value;
            case CHAR -> bits == (char) bits ? (Object) (char) bits : value;
            case INT -> bits == (int) bits ? (Object) (int) bits : value;
            case LONG -> (Object) bits;
            case DOUBLE -> (Object) ((Number) value).doubleValue();
            case BOOLEAN, FLOAT -> value;
        };
    }

    private static boolean mayConvert(Element from, Element to) {
        List<Element> integers = List.of(Element.BYTE, Element.SHORT, Element.CHAR, Element.INT, Element.LONG);
        return (integers.contains(from) && integers.contains(to)) || (from == Element.FLOAT && to == Element.DOUBLE);
    }
}
