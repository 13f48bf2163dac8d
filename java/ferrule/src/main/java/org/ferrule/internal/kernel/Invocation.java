package org.ferrule.internal.kernel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.TranslatedKernel.Call;
import org.ferrule.internal.kernel.Translation.Parameter;
import org.ferrule.internal.kernel.Translation.Role;
import org.jspecify.annotations.Nullable;

/** Turns the values that a kernel reaches into the arguments of one launch, and copies its Java arrays to the device. */
final class Invocation {
    private final Device device;
    private final Translation translation;
    private final @Nullable Object[] values;
    /** The sides of a loop. A {@code @JavaKernel} has none. */
    private final int[] counts;

    private List<DeviceArray<?>> overwritten = List.of();
    private List<DeviceArray<?>> temporary = List.of();
    private Map<Object, JavaArray> javaArrays = Map.of();
    private Set<Object> rows = Set.of();

    Invocation(Device device, Translation translation, @Nullable Object[] values, int[] counts) {
        this.device = device;
        this.translation = translation;
        this.values = values;
        this.counts = counts;
    }

    /** The caller must see to it that the call's temporary arrays are closed. */
    Call call() {
        Object[] arguments = new Object[translation.parameters.size()];
        try {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = argumentFor(translation.parameters.get(i));
            }
            if (!javaArrays.isEmpty()) {
                ObjectAccess.get()
                        .kernels()
                        .outsideCapture(() -> javaArrays.values().forEach(JavaArray::upload));
            }
            return new Call(arguments, translation.checks, overwritten, temporary);
        } catch (RuntimeException | Error e) {
            temporary.forEach(DeviceArray::close);
            throw e;
        }
    }

    /** Returns whether the caller expects the launch to be over when it returns. A table that is only read does not count. */
    boolean mustWait() {
        return translation.capturesJavaArray
                || (!javaArrays.isEmpty() && javaArrays.values().stream().anyMatch(it -> it.isWritten));
    }

    /** All records are made before any array is changed, since a constructor may throw. */
    void copyBack() {
        javaArrays.values().stream().map(JavaArray::download).toList().forEach(Runnable::run);
    }

    @SuppressWarnings("EnumOrdinal")
    private Object argumentFor(Parameter parameter) {
        if (parameter.role() == Role.COUNT) {
            return counts[parameter.dimension()];
        }
        Object value = Objects.requireNonNull(values[parameter.node()]);
        if (parameter.role() == Role.VALUE) {
            // OpenCL has no boolean parameters.
            Object number = value instanceof Boolean flag ? (Object) (byte) (flag ? 1 : 0) : value;
            return value instanceof Enum<?> constant ? constant.ordinal() : number;
        }
        return value instanceof DeviceArray<?> array ? ofDeviceArray(parameter, array) : ofJavaArray(parameter, value);
    }

    private Object ofDeviceArray(Parameter parameter, DeviceArray<?> array) {
        if (array.device() != device) {
            throw new IllegalArgumentException(array + " belongs to another Device than the kernel that uses it.");
        } else if (array.length() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    array + " has more elements than an int can index. Give a Java kernel one slice of it at a time.");
        } else if (parameter.role() == Role.LENGTH) {
            return (int) array.length();
        }
        if (covers(parameter, array.length())) {
            overwritten = overwritten.isEmpty()
                    ? List.of(array)
                    : Stream.concat(overwritten.stream(), Stream.of(array)).toList();
        }
        return asArgument(array);
    }

    private Object ofJavaArray(Parameter parameter, Object array) {
        Node node = translation.nodes.get(parameter.node());
        if (parameter.role() == Role.LENGTH
                && !array.getClass().getComponentType().isArray()) {
            return Node.length(array, 0);
        }
        JavaArray copy = copyOf(node, array);
        if (parameter.role() == Role.LENGTH) {
            return Node.length(array, parameter.dimension());
        } else if (parameter.isWritten() || !node.isStatic()) {
            ObjectAccess.get().kernels().refuseInCapture("A kernel that copies a Java array");
        }
        if (parameter.role() == Role.PRESENCE && parameter.isWritten()) {
            refuseBlindAliases(node, array);
        }
        copy.isWritten |= parameter.isWritten();
        copy.isOverwritten &= covers(parameter, copy.length());
        return asArgument(parameter.role() == Role.PRESENCE ? copy.presence(temporary) : copy.elements(temporary));
    }

    /** Code that was translated for an array without nulls would not see one that is stored under another name. */
    private void refuseBlindAliases(Node node, Object array) {
        for (Parameter use : translation.parameters) {
            if (use.role() == Role.ELEMENTS
                    && values[use.node()] == array
                    && translation.parameters.stream()
                            .noneMatch(it -> it.role() == Role.PRESENCE && it.node() == use.node())) {
                throw new IllegalArgumentException(node.name()
                        + " is reached under two names, and the kernel may store null in it. Use one name.");
            }
        }
    }

    @SuppressWarnings("IdentityHashMapUsage") // The field is an empty Map until the first Java array.
    private JavaArray copyOf(Node node, Object array) {
        if (javaArrays.isEmpty()) {
            javaArrays = new IdentityHashMap<>();
            rows = Collections.newSetFromMap(new IdentityHashMap<>());
            temporary = new ArrayList<>();
        }
        return javaArrays.computeIfAbsent(array, it -> new JavaArray(device, node, it, rows));
    }

    private boolean covers(Parameter parameter, long length) {
        return parameter.isOverwritten() && counts.length == 1 && counts[0] >= length;
    }

    /** The compiled kernel takes records and booleans as bytes. Their types have been checked here. */
    private static DeviceArray<?> asArgument(DeviceArray<?> array) {
        Class<?> element = array.type().getComponentType();
        return element.isPrimitive() && element != boolean.class ? array : array.untyped();
    }
}
