package org.ferrule.internal.layout;

import java.util.List;
import org.ferrule.internal.jni.Element;
import org.jspecify.annotations.Nullable;

/** How one back end lays out a Java type. {@link Layouts} has one for each, so they are compared by identity. */
public abstract sealed class Layout {
    private final Class<?> type;
    private final int size;
    private final int alignment;
    private volatile @Nullable Codec codec;

    private Layout(Class<?> type, int size, int alignment) {
        this.type = type;
        this.size = size;
        this.alignment = alignment;
    }

    public final Class<?> type() {
        return type;
    }

    public final int size() {
        return size;
    }

    public final int alignment() {
        return alignment;
    }

    /** Returns the size of {@code length} elements, and refuses a count that is negative or beyond any memory. */
    public final long bytes(long length) {
        return Element.bytes(length, size, this);
    }

    public boolean hasPointers() {
        return false;
    }

    /** Returns whether another back end's layout of the same type has each value at the same place. */
    public final boolean hasSameBytesAs(Layout other) {
        if (this instanceof Sequence own && other instanceof Sequence theirs) {
            return own.element.hasSameBytesAs(theirs.element);
        } else if (this instanceof Composite own && other instanceof Composite theirs) {
            for (int i = 0; i < own.fields.size(); i++) {
                Field field = own.fields.get(i);
                Field twin = theirs.fields.get(i);
                if (field.offset() != twin.offset() || !field.layout().hasSameBytesAs(twin.layout())) {
                    return false;
                }
            }
        }
        return size == other.size;
    }

    public final Codec codec() {
        Codec known = codec;
        if (known == null) {
            known = new Codec(this);
            codec = known;
        }
        return known;
    }

    @Override
    public final String toString() {
        return type.getSimpleName();
    }

    /** A primitive. */
    public static final class Scalar extends Layout {
        public final Element element;

        Scalar(Element element) {
            super(element.type(), element.size(), element.size());
            this.element = element;
        }
    }

    /** A {@code DeviceArray} in a record that is passed by value, which stands for a pointer to its first element. */
    public static final class Pointer extends Layout {
        /** The type of the array's elements, or null if the component's declaration does not tell. */
        final @Nullable Class<?> element;

        Pointer(Class<?> type, @Nullable Class<?> element) {
            super(type, Long.BYTES, Long.BYTES);
            this.element = element;
        }

        @Override
        public boolean hasPointers() {
            return true;
        }
    }

    /** A field's array, whose length is fixed. */
    public static final class Sequence extends Layout {
        public final Layout element;
        public final int length;

        Sequence(Layout element, int length) {
            super(element.type.arrayType(), Math.multiplyExact(element.size, length), element.alignment);
            this.element = element;
            this.length = length;
        }

        @Override
        public boolean hasPointers() {
            return element.hasPointers();
        }
    }

    /** A record, which is a struct or one of the languages' vector types. */
    public static final class Composite extends Layout {
        public final List<Field> fields;
        /** The type of a vector's lanes, and null for a struct. */
        final @Nullable Element lane;

        private final boolean hasPointers;

        Composite(Class<?> type, int size, int alignment, List<Field> fields, @Nullable Element lane) {
            super(type, size, alignment);
            this.fields = List.copyOf(fields);
            this.lane = lane;
            boolean found = false;
            for (Field field : fields) {
                found |= field.layout().hasPointers();
            }
            this.hasPointers = found;
        }

        @Override
        public boolean hasPointers() {
            return hasPointers;
        }
    }
}
