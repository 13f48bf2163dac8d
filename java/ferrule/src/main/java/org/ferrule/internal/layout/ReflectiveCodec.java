package org.ferrule.internal.layout;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import org.ferrule.internal.jni.Element;
import org.jspecify.annotations.Nullable;

/** A {@link Codec}'s way for the first few records: a tree with one node for each part of a layout. */
abstract class ReflectiveCodec {
    /** {@code name} is what messages call a value of this layout, and {@code path} leads to it from the outermost record. */
    static ReflectiveCodec of(Layout layout, String name, String path) {
        if (layout instanceof Layout.Scalar scalar) {
            return new OfScalar(scalar.element);
        } else if (layout instanceof Layout.Pointer) {
            return new OfPointer(path);
        }
        return layout instanceof Layout.Sequence sequence
                ? new OfSequence(sequence, name, path)
                : new OfRecord((Layout.Composite) layout, path.isEmpty() ? "" : path + ".");
    }

    static ByteBuffer inNativeOrder(ByteBuffer bytes) {
        return bytes.duplicate().order(ByteOrder.nativeOrder());
    }

    abstract void write(ByteBuffer bytes, int at, Object value, Codec.@Nullable Addresses addresses);

    abstract Object read(ByteBuffer bytes, int at);

    private static Object checked(Layout layout, String name, @Nullable Object value) {
        return Codec.checked(name, layout instanceof Layout.Sequence sequence ? sequence.length : 0, value);
    }

    private static final class OfScalar extends ReflectiveCodec {
        private final Element element;

        OfScalar(Element element) {
            this.element = element;
        }

        @Override
        void write(ByteBuffer bytes, int at, Object value, Codec.@Nullable Addresses addresses) {
            long bits = element.bits(value);
            switch (element.size()) {
                case Byte.BYTES -> bytes.put(at, (byte) bits);
                case Short.BYTES -> bytes.putShort(at, (short) bits);
                case Integer.BYTES -> bytes.putInt(at, (int) bits);
                default -> bytes.putLong(at, bits);
            }
        }

        @Override
        Object read(ByteBuffer bytes, int at) {
            return switch (element) {
                case BOOLEAN -> bytes.get(at) != 0;
                case BYTE -> bytes.get(at);
                case SHORT -> bytes.getShort(at);
                case CHAR -> bytes.getChar(at);
                case INT -> bytes.getInt(at);
                case LONG -> bytes.getLong(at);
                case FLOAT -> bytes.getFloat(at);
                case DOUBLE -> bytes.getDouble(at);
            };
        }
    }

    private static final class OfPointer extends ReflectiveCodec {
        private final String path;

        OfPointer(String path) {
            this.path = path;
        }

        @Override
        void write(ByteBuffer bytes, int at, Object array, Codec.@Nullable Addresses addresses) {
            bytes.putLong(at, Objects.requireNonNull(addresses).of(path, array));
        }

        @Override
        Object read(ByteBuffer bytes, int at) {
            throw new AssertionError("A record with pointers is only ever passed by value.");
        }
    }

    private static final class OfSequence extends ReflectiveCodec {
        private final Layout.Sequence layout;
        private final String elementName;
        private final ReflectiveCodec each;

        OfSequence(Layout.Sequence layout, String name, String path) {
            this.layout = layout;
            this.elementName = "An element of " + name;
            this.each = of(layout.element, name, path + "[0]");
        }

        @Override
        void write(ByteBuffer bytes, int at, Object array, Codec.@Nullable Addresses addresses) {
            for (int i = 0; i < layout.length; i++) {
                Object value = checked(layout.element, elementName, Array.get(array, i));
                each.write(bytes, at + i * layout.element.size(), value, addresses);
            }
        }

        @Override
        Object read(ByteBuffer bytes, int at) {
            Object array = Array.newInstance(layout.element.type(), layout.length);
            for (int i = 0; i < layout.length; i++) {
                Array.set(array, i, each.read(bytes, at + i * layout.element.size()));
            }
            return array;
        }
    }

    private static final class OfRecord extends ReflectiveCodec {
        private final List<Field> fields;
        private final String[] names;
        private final Method[] accessors;
        private final ReflectiveCodec[] parts;
        private final Constructor<?> constructor;

        OfRecord(Layout.Composite layout, String prefix) {
            fields = layout.fields;
            names = new String[fields.size()];
            accessors = new Method[names.length];
            parts = new ReflectiveCodec[names.length];
            Class<?>[] types = new Class<?>[names.length];
            for (int i = 0; i < names.length; i++) {
                Field field = fields.get(i);
                names[i] = Field.nameOf(field.component());
                accessors[i] = Codec.opened(field.component().getAccessor());
                parts[i] = of(field.layout(), names[i], prefix + field.name());
                types[i] = field.layout().type();
            }
            try {
                constructor = Codec.opened(layout.type().getDeclaredConstructor(types));
            } catch (NoSuchMethodException e) {
                throw new LinkageError(layout.toString(), e);
            }
        }

        @Override
        void write(ByteBuffer bytes, int at, Object record, Codec.@Nullable Addresses addresses) {
            try {
                // Of two bad fields, a HandleCodec reports the last.
                for (int i = parts.length - 1; i >= 0; i--) {
                    Object value = checked(fields.get(i).layout(), names[i], accessors[i].invoke(record));
                    parts[i].write(bytes, at + fields.get(i).offset(), value, addresses);
                }
            } catch (ReflectiveOperationException e) {
                throw unwrap(e);
            }
        }

        @Override
        Object read(ByteBuffer bytes, int at) {
            Object[] values = new Object[parts.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = parts[i].read(bytes, at + fields.get(i).offset());
            }
            try {
                return constructor.newInstance(values);
            } catch (ReflectiveOperationException e) {
                throw unwrap(e);
            }
        }

        /** Returns or throws what the record's own code has thrown. */
        private static RuntimeException unwrap(ReflectiveOperationException wrapper) {
            Throwable cause = wrapper instanceof InvocationTargetException ? wrapper.getCause() : wrapper;
            if (cause instanceof Error error) {
                throw error;
            }
            return cause instanceof RuntimeException it ? it : new UndeclaredThrowableException(cause);
        }
    }
}
