package org.ferrule.internal.layout;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.reflect.Array;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A {@link Codec}'s way for many records. Each direction is one tree of method handles, which the JIT compiles as it would
 * code written for that record.
 */
final class HandleCodec {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    private static final MethodType WRITER = methodType(void.class, ByteBuffer.class, int.class, Object.class);
    private static final MethodType READER = methodType(Object.class, ByteBuffer.class, int.class);
    private static final MethodType CHECK = methodType(Object.class, String.class, int.class, Object.class);

    private final MethodHandle writer;
    private final MethodHandle reader;

    HandleCodec(Layout layout) {
        try {
            this.writer = writer(layout).asType(WRITER);
            this.reader = reader(layout).asType(READER);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(layout.toString(), e);
        }
    }

    void write(ByteBuffer bytes, int at, Object record) {
        try {
            writer.invokeExact(bytes, at, record);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    Object read(ByteBuffer bytes, int at) {
        try {
            return (Object) reader.invokeExact(bytes, at);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    /** Returns a {@code void (ByteBuffer, int, T)}. */
    private static MethodHandle writer(Layout layout) throws ReflectiveOperationException {
        MethodType type = WRITER.changeParameterType(2, layout.type());
        if (layout instanceof Layout.Composite composite) {
            MethodHandle all = MethodHandles.empty(type);
            for (Field field : composite.fields) {
                MethodHandle accessor =
                        LOOKUP.unreflect(Codec.opened(field.component().getAccessor()));
                MethodHandle value =
                        filterReturnValue(accessor, guard(field.layout(), Field.nameOf(field.component())));
                all = foldArguments(all, filterArguments(writer(field), 1, plus(field.offset()), value));
            }
            return all;
        }
        return layout.size() == 1
                ? MethodHandles.explicitCastArguments(helper("putByte"), type)
                : view(layout, AccessMode.SET);
    }

    private static MethodHandle writer(Field field) throws ReflectiveOperationException {
        return writer(field.layout(), Field.nameOf(field.component()));
    }

    private static MethodHandle writer(Layout layout, String name) throws ReflectiveOperationException {
        if (!(layout instanceof Layout.Sequence sequence)) {
            return writer(layout);
        }
        String each = "An element of " + name;
        MethodHandle value =
                filterReturnValue(MethodHandles.arrayElementGetter(layout.type()), guard(sequence.element, each));
        MethodHandle step = MethodHandles.collectArguments(writer(sequence.element, name), 2, value)
                .asType(WRITER.appendParameterTypes(int.class));
        return insertArguments(helper("writeAll"), 0, step, sequence.length, sequence.element.size())
                .asType(WRITER.changeParameterType(2, layout.type()));
    }

    /** Returns a {@code T (ByteBuffer, int)}. */
    private static MethodHandle reader(Layout layout) throws ReflectiveOperationException {
        MethodType type = READER.changeReturnType(layout.type());
        if (layout instanceof Layout.Composite composite) {
            Class<?>[] types =
                    composite.fields.stream().map(it -> it.layout().type()).toArray(Class<?>[]::new);
            MethodHandle all =
                    LOOKUP.unreflectConstructor(Codec.opened(layout.type().getDeclaredConstructor(types)));
            all = dropArguments(all, types.length, READER.parameterList());
            for (int i = types.length - 1; i >= 0; i--) {
                Field field = composite.fields.get(i);
                all = foldArguments(all, i, filterArguments(reader(field.layout()), 1, plus(field.offset())));
            }
            return all;
        } else if (layout instanceof Layout.Sequence sequence) {
            MethodHandle step = MethodHandles.collectArguments(
                            MethodHandles.arrayElementSetter(layout.type()), 2, reader(sequence.element))
                    .asType(methodType(void.class, Object.class, int.class, ByteBuffer.class, int.class));
            return insertArguments(helper("readAll"), 0, step, sequence).asType(type);
        }
        return layout.size() == 1
                ? helper(layout.type() == boolean.class ? "getBoolean" : "getByte")
                : view(layout, AccessMode.GET);
    }

    private static MethodHandle view(Layout scalar, AccessMode mode) {
        return MethodHandles.byteBufferViewVarHandle(scalar.type().arrayType(), ByteOrder.nativeOrder())
                .toMethodHandle(mode);
    }

    private static MethodHandle plus(int offset) throws ReflectiveOperationException {
        return insertArguments(
                LOOKUP.findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class)), 1, offset);
    }

    /** Returns a {@code T (T)} that refuses null, and an array of the wrong length. */
    private static MethodHandle guard(Layout layout, String name) throws ReflectiveOperationException {
        if (layout instanceof Layout.Scalar) {
            return MethodHandles.identity(layout.type());
        }
        int length = layout instanceof Layout.Sequence sequence ? sequence.length : 0;
        return insertArguments(LOOKUP.findStatic(Codec.class, "checked", CHECK), 0, name, length)
                .asType(methodType(layout.type(), layout.type()));
    }

    private static MethodHandle helper(String name) throws ReflectiveOperationException {
        return LOOKUP.unreflect(Arrays.stream(Steps.class.getDeclaredMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow());
    }

    /** The parts of the trees that are plain Java. */
    @SuppressWarnings("unused") // Found by name.
    private static final class Steps {
        static void putByte(ByteBuffer bytes, int at, byte value) {
            bytes.put(at, value);
        }

        static byte getByte(ByteBuffer bytes, int at) {
            return bytes.get(at);
        }

        static boolean getBoolean(ByteBuffer bytes, int at) {
            return bytes.get(at) != 0;
        }

        static void writeAll(MethodHandle step, int length, int size, ByteBuffer bytes, int at, Object array)
                throws Throwable {
            for (int i = 0; i < length; i++) {
                step.invokeExact(bytes, at + i * size, array, i);
            }
        }

        static Object readAll(MethodHandle step, Layout.Sequence sequence, ByteBuffer bytes, int at) throws Throwable {
            Object array = Array.newInstance(sequence.element.type(), sequence.length);
            for (int i = 0; i < sequence.length; i++) {
                step.invokeExact(array, i, bytes, at + i * sequence.element.size());
            }
            return array;
        }
    }
}
