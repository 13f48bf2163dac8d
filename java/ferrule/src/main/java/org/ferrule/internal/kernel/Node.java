package org.ferrule.internal.kernel;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import org.ferrule.DeviceArray;
import org.jspecify.annotations.Nullable;

/**
 * One value that a kernel reaches, such as a field of a captured object. It is read again for each launch, and the translation
 * is only used if the value is still of the kind that it was translated for.
 */
final class Node {
    /** How a value is reached. The translator's {@code Path} has the same. */
    enum Step {
        ARGUMENT,
        STATIC,
        FIELD,
        CAPTURED,
        ENUM_CONSTANT
    }

    /** What the translation assumes of a value. */
    enum Guard {
        NONE,
        NULL,
        /** It has exactly the class {@link #type}. A primitive is read as its box. */
        CLASS,
        /** It equals {@link #constant}. */
        CONSTANT,
        /** It is a constant of the enum {@link #type}. */
        ENUM,
        /** It is an array of the class {@link #type}, and has no null among its records. */
        NO_NULLS,
        /** It is a {@code DeviceArray} whose elements are those of {@link #type}. */
        DEVICE_ARRAY
    }

    final Step step;
    final @Nullable Node parent;
    /** Its place in the list of a kernel's values. */
    final int number;
    /** The index of an argument or of a captured value. */
    final int index;

    // The rest is set while the node is described, and never changes afterwards.

    /** It is null for the primitive within a box, which is read as the box itself. */
    @Nullable
    Field field;

    Guard guard = Guard.NONE;
    Class<?> type = Object.class;

    @Nullable
    Object constant;
    /** Whether the value can never change, because a chain of final fields leads to it from a static one. */
    boolean isFixed;

    Node(Step step, @Nullable Node parent, int number, int index) {
        this.step = step;
        this.parent = parent;
        this.number = number;
        this.index = index;
    }

    /** {@code values} has those of the earlier nodes. */
    @Nullable
    Object read(@Nullable Object[] arguments, @Nullable Object[] values) {
        Object holder = parent == null ? null : values[parent.number];
        try {
            return switch (step) {
                case ARGUMENT -> arguments[index];
                case STATIC, FIELD, CAPTURED -> field == null ? holder : field.get(holder);
                case ENUM_CONSTANT -> constant;
            };
        } catch (IllegalAccessException e) {
            throw new LinkageError("A field is no longer accessible.", e);
        }
    }

    boolean accepts(@Nullable Object value) {
        return switch (guard) {
            case NONE -> true;
            case NULL -> value == null;
            case CLASS -> value != null && value.getClass() == type;
            case CONSTANT -> value != null && value.equals(constant);
            case ENUM -> value instanceof Enum<?> it && it.getDeclaringClass() == type;
            case NO_NULLS -> value != null && value.getClass() == type && !hasNullRecord(value);
            case DEVICE_ARRAY ->
                value instanceof DeviceArray<?> array && array != DeviceArray.none() && array.type() == type;
        };
    }

    /** Returns whether a static field, rather than an argument, leads to this value. */
    boolean isStatic() {
        return parent == null ? step != Step.ARGUMENT : parent.isStatic();
    }

    /** Returns what messages call the value. */
    String name() {
        return field != null && step != Step.CAPTURED ? "The array " + field.getName() : "A captured array";
    }

    /** A null row is no record, and is refused when the array is copied. */
    static boolean hasNullRecord(Object array) {
        boolean hasRows = array.getClass().getComponentType().isArray();
        for (Object element : (Object[]) array) {
            if (element == null ? !hasRows : hasRows && hasNullRecord(element)) {
                return true;
            }
        }
        return false;
    }

    /** Returns an array's length along a dimension. The first row stands for all. */
    static int length(Object array, int dimension) {
        int length = Array.getLength(array);
        Object first = dimension == 0 || length == 0 ? null : Array.get(array, 0);
        return dimension == 0 ? length : first == null ? 0 : length(first, dimension - 1);
    }
}
