package org.ferrule.internal.kernel;

import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.DeviceArray;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeTranslator;
import org.ferrule.internal.kernel.Node.Guard;
import org.ferrule.internal.kernel.Node.Step;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.layout.Modules;
import org.jspecify.annotations.Nullable;

/** Answers the translator's questions about one kernel, and makes a {@link Node} for each value that it asks about. */
final class Describer implements NativeTranslator.Host {
    /** Stands for a value of which only the declared type is known, because it is an argument of launches still to come. */
    record Declared(Class<?> type, Type generic) {}

    final List<Node> nodes = new ArrayList<>();
    final Classes classes = new Classes();

    private final Backend backend;
    private final @Nullable Object[] arguments;
    private final List<@Nullable Object> values = new ArrayList<>();

    Describer(Backend backend, Class<?> anchor, @Nullable Object[] arguments) {
        this.backend = backend;
        this.arguments = arguments;
        classes.nameOf(anchor.getNestHost());
    }

    @Override
    public byte @Nullable [] classFile(String name) {
        return classes.fileOf(name);
    }

    @Override
    public String[] layout(String[] record) {
        try {
            Layout.Composite layout = (Layout.Composite) Layouts.ofRecord(classes.get(record[0]), backend);
            Stream<Object> fields = layout.fields.stream().flatMap(it -> Stream.of(it.name(), it.offset()));
            return words(Stream.concat(Stream.of(layout.size(), layout.alignment()), fields)
                    .toList());
        } catch (IllegalArgumentException e) {
            return new String[] {String.valueOf(e.getMessage())};
        }
    }

    @Override
    public String[] describe(String[] path) {
        Step step = Step.valueOf(path[0]);
        Node parent = step == Step.FIELD || step == Step.CAPTURED ? nodes.get(Integer.parseInt(path[1])) : null;
        Node node = new Node(step, parent, nodes.size(), Integer.parseInt(path[2]));
        nodes.add(node);
        values.add(null);
        List<Object> description = new ArrayList<>(List.of(node.number));
        description.addAll(
                switch (step) {
                    case ARGUMENT -> describe(node, arguments[node.index], false);
                    // Reading the lambda's own field at each call is far cheaper than serializing it again.
                    case CAPTURED ->
                        describeField(node, Objects.requireNonNull(parent).type, "arg$" + (node.index + 1));
                    case STATIC, FIELD -> describeField(node, classes.get(path[3]), path[4]);
                    case ENUM_CONSTANT -> describeEnumConstant(node, classes.get(path[3]));
                });
        return words(description);
    }

    private List<?> describeEnumConstant(Node node, Class<?> type) {
        Object constant = type.getEnumConstants()[node.index];
        node.constant = constant;
        node.isFixed = true;
        values.set(node.number, constant);
        return List.of("object", classes.nameOf(constant.getClass()));
    }

    private List<?> describeField(Node node, Class<?> owner, String name) {
        Node parent = node.parent;
        Object holder = parent == null ? null : values.get(parent.number);
        Field field = findField(owner, name);
        if (field == null) {
            return unusable(
                    node, "The field " + name + " is not in the class " + owner.getName() + " as it was loaded.");
        }
        node.isFixed = Modifier.isFinal(field.getModifiers()) && (parent == null || parent.isFixed);
        if (parent != null && Element.ofType(parent.type) != null) {
            return describe(
                    node, holder instanceof Declared ? new Declared(field.getType(), field.getType()) : holder, true);
        } else if (field.trySetAccessible()) {
            node.field = field;
            return holder instanceof Declared
                    ? describeType(node, new Declared(field.getType(), field.getGenericType()))
                    : describe(
                            node,
                            node.read(arguments, values.toArray()),
                            field.getType().isPrimitive());
        } else if (name.equals("$assertionsDisabled")) {
            return List.of("constant", "Z", owner.desiredAssertionStatus() ? 0 : 1);
        }
        Class<?> declaring = field.getDeclaringClass();
        return unusable(
                node,
                "Ferrule cannot read the field " + declaring.getSimpleName() + "." + name + ". "
                        + (declaring.getName().startsWith("java.")
                                ? "Compute what the kernel needs on the host, and capture that."
                                : Modules.advice(declaring.getModule(), declaring.getPackageName())));
    }

    /** {@code isPrimitive} says that a box stands for its primitive. */
    @SuppressWarnings("EnumOrdinal")
    private List<?> describe(Node node, @Nullable Object value, boolean isPrimitive) {
        if (value instanceof Declared declared) {
            return describeType(node, declared);
        }
        values.set(node.number, value);
        if (value == null) {
            node.guard = Guard.NULL;
            return List.of("null");
        }
        node.guard = Guard.CLASS;
        node.type = value.getClass();
        Element element = Element.ofValue(value);
        boolean isNumber = element != null && isPrimitive;
        if (node.isFixed && (isNumber || value instanceof Enum<?> || value instanceof String)) {
            node.guard = Guard.CONSTANT;
            node.constant = value;
        }
        if (element != null && isNumber) {
            String descriptor = element.type().descriptorString();
            return node.isFixed
                    ? List.of("constant", descriptor, element.bits(value))
                    : List.of("variable", descriptor);
        } else if (value instanceof Enum<?> constant) {
            node.type = constant.getDeclaringClass();
            node.guard = node.isFixed ? Guard.CONSTANT : Guard.ENUM;
            return List.of("enum", classes.nameOf(node.type), node.isFixed ? constant.ordinal() : "");
        } else if (value instanceof String text) {
            return node.isFixed
                    ? List.of("text", text)
                    : unusable(node, "A kernel has no strings, so it cannot use a captured one.");
        } else if (value instanceof DeviceArray<?> array) {
            return array == DeviceArray.none()
                    ? unusable(node, "DeviceArray.none() has no elements. Capture null instead, and test for that.")
                    : describeDeviceArray(node, "device array", array.type());
        } else if (node.type.isArray()) {
            return describeArray(node, value);
        }
        return node.type.isHidden() ? describeLambda(node, value) : List.of("object", classes.nameOf(node.type));
    }

    private List<?> describeType(Node node, Declared declared) {
        Class<?> type = declared.type();
        values.set(node.number, declared);
        node.guard = Guard.CLASS;
        node.type = MethodType.methodType(type).wrap().returnType();
        if (type.isPrimitive()) {
            return List.of("variable", type.descriptorString());
        } else if (type.isEnum()) {
            node.guard = Guard.ENUM;
            return List.of("enum", classes.nameOf(type), "");
        } else if (type.isRecord() || Element.ofType(type) != null) {
            return List.of("object", classes.nameOf(type));
        } else if (type.isArray() && !type.getComponentType().isArray() && node.step == Step.ARGUMENT) {
            return describeDeviceArray(node, "resident", type);
        } else if (type == DeviceArray.class
                && declared.generic() instanceof ParameterizedType it
                && it.getActualTypeArguments()[0] instanceof Class<?> elements) {
            return describeDeviceArray(node, "device array", elements);
        }
        return unusable(
                node,
                "A @JavaKernel method cannot take a " + type.getSimpleName()
                        + (node.parent == null ? "" : " within a record")
                        + ". It takes primitives, enum constants, records of those, and arrays of one dimension.");
    }

    private List<?> describeDeviceArray(Node node, String kind, Class<?> type) {
        node.guard = Guard.DEVICE_ARRAY;
        node.type = type;
        return List.of(kind, classes.nameOf(type));
    }

    private List<?> describeArray(Node node, Object array) {
        String name = node.field == null ? "" : node.field.getName();
        if (array instanceof int[] table
                && (name.startsWith("$SwitchMap$") || name.startsWith("$EnumSwitchMapping$"))) {
            return Stream.concat(Stream.of("table"), Arrays.stream(table).boxed())
                    .toList();
        }
        boolean holdsRecords = JavaArray.elementOf(node.type).isRecord();
        boolean hasNulls = holdsRecords && Node.hasNullRecord(array);
        node.guard = holdsRecords && !hasNulls ? Guard.NO_NULLS : Guard.CLASS;
        return List.of("java array", classes.nameOf(node.type), hasNulls);
    }

    private List<?> describeLambda(Node node, Object lambda) {
        Method serializer = lambda instanceof Serializable ? findSerializer(node.type) : null;
        if (serializer == null) {
            return unusable(
                    node,
                    "The target of this call is not known, because the code of a captured lambda can only be found if it is"
                            + " serializable. Write the lambda within the kernel, or let its interface extend Serializable.");
        } else if (!serializer.trySetAccessible()) {
            return unusable(
                    node,
                    "Ferrule cannot look into this lambda. "
                            + Modules.advice(node.type.getModule(), node.type.getPackageName()));
        }
        SerializedLambda opened = serialize(serializer, lambda);
        classes.nameOf(node.type.getNestHost());
        return List.of(
                "lambda",
                opened.getFunctionalInterfaceClass(),
                opened.getFunctionalInterfaceMethodName(),
                opened.getImplMethodKind(),
                opened.getImplClass(),
                opened.getImplMethodName(),
                opened.getImplMethodSignature(),
                opened.getCapturedArgCount());
    }

    private static SerializedLambda serialize(Method serializer, Object lambda) {
        try {
            return (SerializedLambda) serializer.invoke(lambda);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A lambda does not tell which method it runs.", e);
        }
    }

    /** A kernel that has been translated in spite of such a value never uses it, so any other value will do as well. */
    private static List<?> unusable(Node node, String reason) {
        node.guard = Guard.NONE;
        return List.of("unusable", reason);
    }

    private static @Nullable Method findSerializer(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> method.getName().equals("writeReplace"))
                .findAny()
                .orElse(null);
    }

    /** Looks where the JVM does: in the class, then in its interfaces, and then in its superclass. */
    private static @Nullable Field findField(@Nullable Class<?> type, String name) {
        if (type == null) {
            return null;
        }
        Stream<Field> own = Arrays.stream(type.getDeclaredFields())
                .filter(it -> it.getName().equals(name));
        Stream<@Nullable Class<?>> parents =
                Stream.concat(Arrays.stream(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()));
        return Stream.concat(own, parents.map(parent -> findField(parent, name)).filter(Objects::nonNull))
                .findFirst()
                .orElse(null);
    }

    private static String[] words(List<?> values) {
        return values.stream().map(String::valueOf).toArray(String[]::new);
    }
}
