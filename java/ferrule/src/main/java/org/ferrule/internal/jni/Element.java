package org.ferrule.internal.jni;

import java.lang.invoke.MethodType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Java's primitive types, in the order of the engine's {@code Element}. */
public enum Element {
    BOOLEAN(boolean.class, 1),
    BYTE(byte.class, Byte.BYTES),
    SHORT(short.class, Short.BYTES),
    CHAR(char.class, Character.BYTES),
    INT(int.class, Integer.BYTES),
    LONG(long.class, Long.BYTES),
    FLOAT(float.class, Float.BYTES),
    DOUBLE(double.class, Double.BYTES);

    private static final Element[] ALL = values();

    private final Class<?> type;
    private final int size;

    Element(Class<?> type, int size) {
        this.type = type;
        this.size = size;
    }

    /** Returns the element of an array type, such as {@code float[].class}. */
    public static Element ofArray(Class<?> arrayType) {
        Class<?> component = Objects.requireNonNull(arrayType, "type").getComponentType();
        for (Element element : ALL) {
            if (element.type == component) {
                return element;
            }
        }
        throw new IllegalArgumentException(
                arrayType.getTypeName() + " is not an array of primitives, such as float[] or int[].");
    }

    /** Returns the type of a boxed primitive, or null for anything else. */
    public static @Nullable Element ofValue(@Nullable Object value) {
        if (value instanceof Integer) {
            return INT;
        } else if (value instanceof Float) {
            return FLOAT;
        } else if (value instanceof Long) {
            return LONG;
        } else if (value instanceof Double) {
            return DOUBLE;
        } else if (value instanceof Short) {
            return SHORT;
        } else if (value instanceof Byte) {
            return BYTE;
        } else if (value instanceof Character) {
            return CHAR;
        }
        return value instanceof Boolean ? BOOLEAN : null;
    }

    /** Returns the element of a primitive type or of its box, or null for any other type. */
    public static @Nullable Element ofType(Class<?> type) {
        Class<?> unboxed = MethodType.methodType(type).unwrap().returnType();
        for (Element element : ALL) {
            if (element.type == unboxed) {
                return element;
            }
        }
        return null;
    }

    public Class<?> type() {
        return type;
    }

    public int size() {
        return size;
    }

    /** Returns the size of {@code length} elements, and refuses a count that is negative or beyond any memory. */
    public long bytes(long length) {
        return bytes(length, size, this);
    }

    /** Like {@link #bytes(long)}, for elements of any size. {@code what} names their type in the exception. */
    public static long bytes(long length, int size, Object what) {
        if (length < 0 || length > Long.MAX_VALUE / 2 / size) {
            throw new IllegalArgumentException("No array can have " + length + " elements of " + what + ".");
        }
        return length * size;
    }

    /** Returns an integer's value, or the bits of a float or a double. The value is of this type. */
    public long bits(Object value) {
        return switch (this) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case CHAR -> (Character) value;
            case BYTE, SHORT, INT, LONG -> ((Number) value).longValue();
            case FLOAT -> Float.floatToRawIntBits((Float) value);
            case DOUBLE -> Double.doubleToRawLongBits((Double) value);
        };
    }

    /** Returns the bits that a value has as this type, which must hold it exactly. */
    public long convert(Object value) {
        Element given = ofValue(Objects.requireNonNull(value, "value"));
        if (given == this) {
            return bits(value);
        }
        if (given != null && given != BOOLEAN && this != BOOLEAN) {
            boolean isInteger = given != FLOAT && given != DOUBLE;
            long integer = given.bits(value);
            double real = isInteger ? (double) integer : ((Number) value).doubleValue();
            boolean isExact = !isInteger || (integer == (long) real && integer != Long.MAX_VALUE);
            if (this == DOUBLE && isExact) {
                return Double.doubleToRawLongBits(real);
            } else if (this == FLOAT && isExact && Double.compare((float) real, real) == 0) {
                return Float.floatToRawIntBits((float) real);
            } else if (isInteger && holds(integer)) {
                return integer;
            }
        }
        String what = given == null ? "A " + value.getClass().getTypeName() : "The " + given + " " + value;
        throw new IllegalArgumentException(what + " is not exactly a value of " + this + ". Cast it.");
    }

    private boolean holds(long integer) {
        return switch (this) {
            case BYTE -> integer == (byte) integer;
            case SHORT -> integer == (short) integer;
            case CHAR -> integer == (char) integer;
            case INT -> integer == (int) integer;
            case LONG -> true;
            case BOOLEAN, FLOAT, DOUBLE -> false;
        };
    }

    /** Returns the number by which the native library knows this type. */
    @SuppressWarnings("EnumOrdinal")
    public int code() {
        return ordinal();
    }

    @Override
    public String toString() {
        return type.getName();
    }
}
