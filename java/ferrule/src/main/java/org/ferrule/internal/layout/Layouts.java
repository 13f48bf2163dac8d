package org.ferrule.internal.layout;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.ferrule.Aligned;
import org.ferrule.Backend;
import org.ferrule.Length;
import org.ferrule.Packed;
import org.ferrule.internal.jni.Element;
import org.jspecify.annotations.Nullable;

/** The rules by which each back end's compiler lays out a struct. */
public final class Layouts {
    /** Every device starts an allocation at a multiple of this. */
    private static final int MOST_ALIGNMENT = 128;

    private static final int MOST_CUDA_VECTOR_ALIGNMENT = 16;
    private static final Pattern VECTOR = Pattern.compile("org\\.ferrule\\.(Byte|Short|Int|Long|Float|Double)[234]");
    private static final Map<Class<?>, Layout> SCALARS = scalars();
    /**
     * A layout refers to the record's class loader and to Ferrule's, so it must be stored on the side that is collected
     * first. Usually that is the record's class.
     */
    private static final ClassValue<Optional<Map<Backend, Layout>>> WITH_RECORD = new ClassValue<>() {
        @Override
        protected Optional<Map<Backend, Layout>> computeValue(Class<?> type) {
            return outlivesFerrule(type) ? Optional.empty() : Optional.of(new ConcurrentHashMap<>());
        }
    };

    private static final Map<Class<?>, Map<Backend, Layout>> WITH_FERRULE = new ConcurrentHashMap<>();

    private final Backend backend;
    private final List<Class<?>> enclosing = new ArrayList<>();

    private Layouts(Backend backend) {
        this.backend = backend;
    }

    /** Returns the layout of an array type's elements. */
    public static Layout ofArray(Class<?> arrayType, Backend backend) {
        Class<?> component = Objects.requireNonNull(arrayType, "type").getComponentType();
        if (component == null || !(component.isPrimitive() || component.isRecord())) {
            throw new IllegalArgumentException(arrayType.getTypeName()
                    + " is not an array of primitives or of records, such as float[] or Float3[].");
        }
        return component.isPrimitive() ? Objects.requireNonNull(SCALARS.get(component)) : ofRecord(component, backend);
    }

    public static Layout ofRecord(Class<?> type, Backend backend) {
        Layout layout = ofArgument(type, backend);
        if (layout.hasPointers()) {
            throw new IllegalArgumentException(
                    layout + " has a DeviceArray among its components, so it can only be passed to a kernel by value.");
        }
        return layout;
    }

    /** Like {@link #ofRecord}, but the record may have {@code DeviceArray} components. */
    public static Layout ofArgument(Class<?> type, Backend backend) {
        Layout known = layoutsOf(Objects.requireNonNull(type, "type")).get(backend);
        return known != null ? known : new Layouts(backend).record(type);
    }

    private static Map<Class<?>, Layout> scalars() {
        Map<Class<?>, Layout> all = new HashMap<>();
        for (Element element : Element.values()) {
            all.put(element.type(), new Layout.Scalar(element));
        }
        return all;
    }

    private static Map<Backend, Layout> layoutsOf(Class<?> type) {
        Optional<Map<Backend, Layout>> own = WITH_RECORD.get(type);
        return own.isPresent() ? own.get() : WITH_FERRULE.computeIfAbsent(type, it -> new ConcurrentHashMap<>());
    }

    /** Returns whether a class comes from a parent of Ferrule's class loader, as one of a server's shared classes does. */
    private static boolean outlivesFerrule(Class<?> type) {
        for (ClassLoader own = Layouts.class.getClassLoader(); own != null; own = own.getParent()) {
            if (own.getParent() == type.getClassLoader()) {
                return true;
            }
        }
        return false;
    }

    private Layout record(Class<?> type) {
        Map<Backend, Layout> known = layoutsOf(type);
        if (!known.containsKey(backend)) {
            if (!type.isRecord() || type.getRecordComponents().length == 0) {
                throw new IllegalArgumentException(
                        type.getTypeName() + " is no struct: that takes a record with a field.");
            }
            enclosing.add(type);
            try {
                known.putIfAbsent(backend, VECTOR.matcher(type.getName()).matches() ? vector(type) : struct(type));
            } catch (ArithmeticException e) {
                throw new IllegalArgumentException(type.getSimpleName() + " would have 2 GiB or more.", e);
            }
            enclosing.remove(type);
        }
        return Objects.requireNonNull(known.get(backend));
    }

    private Layout vector(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            Layout lane = layoutOf(component);
            fields.add(new Field(component, fields.size() * lane.size(), lane.size(), lane));
        }
        Element lane = ((Layout.Scalar) fields.get(0).layout()).element;
        boolean hasThree = fields.size() == 3;
        if (backend == Backend.OPENCL) {
            int size = lane.size() * (hasThree ? 4 : fields.size());
            return new Layout.Composite(type, size, size, fields, lane);
        }
        int size = lane.size() * fields.size();
        int alignment = hasThree ? lane.size() : Math.min(size, MOST_CUDA_VECTOR_ALIGNMENT);
        return new Layout.Composite(type, size, alignment, fields, lane);
    }

    private Layout struct(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        int end = 0;
        int strictest = 1;
        for (RecordComponent component : type.getRecordComponents()) {
            Layout layout = layoutOf(component);
            boolean packed = type.isAnnotationPresent(Packed.class) || component.isAnnotationPresent(Packed.class);
            int alignment = alignmentOf(component, Field.nameOf(component), packed ? 1 : layout.alignment());
            int offset = roundUp(end, alignment);
            fields.add(new Field(component, offset, alignment, layout));
            end = Math.addExact(offset, layout.size());
            strictest = Math.max(strictest, alignment);
        }
        int alignment = alignmentOf(type, type.getSimpleName(), strictest);
        return new Layout.Composite(type, roundUp(end, alignment), alignment, fields, null);
    }

    private Layout layoutOf(RecordComponent component) {
        String field = Field.nameOf(component) + " is a " + component.getType().getTypeName();
        Class<?> type = component.getType();
        int dimensions = 0;
        for (; type.isArray(); type = type.getComponentType()) {
            dimensions++;
        }
        Length length = component.getAnnotation(Length.class);
        int[] lengths = length == null ? new int[0] : length.value();
        // That class lies in a layer above this one.
        boolean isPointer = type.getName().equals(Backend.class.getPackageName() + ".DeviceArray");
        if (!type.isPrimitive() && !type.isRecord() && !isPointer) {
            throw new IllegalArgumentException(field
                    + ". A struct holds primitives, records, and arrays of those. A DeviceArray stands for a pointer.");
        } else if (enclosing.contains(type)) {
            throw new IllegalArgumentException(field + ", which would hold itself. Keep an index in its place.");
        } else if (lengths.length != dimensions
                || (dimensions > 0 && Arrays.stream(lengths).anyMatch(it -> it < 1))) {
            throw new IllegalArgumentException(field
                    + (dimensions == 0
                            ? ", which has no @Length."
                            : ". Give it a @Length of 1 or more for each dimension."));
        }
        Layout layout = isPointer
                ? new Layout.Pointer(type, elementOf(component.getGenericType()))
                : type.isPrimitive() ? Objects.requireNonNull(SCALARS.get(type)) : record(type);
        for (int i = dimensions - 1; i >= 0; i--) {
            layout = new Layout.Sequence(layout, lengths[i]);
        }
        return layout;
    }

    /** Returns {@code float} for {@code DeviceArray<float[]>} and for arrays of that, and null for a wildcard. */
    private static @Nullable Class<?> elementOf(Type declared) {
        if (declared instanceof GenericArrayType array) {
            return elementOf(array.getGenericComponentType());
        }
        return declared instanceof ParameterizedType it && it.getActualTypeArguments()[0] instanceof Class<?> given
                ? given.getComponentType()
                : null;
    }

    private static int alignmentOf(AnnotatedElement place, String name, int natural) {
        Aligned aligned = place.getAnnotation(Aligned.class);
        if (aligned == null) {
            return natural;
        }
        int bytes = aligned.value();
        if (bytes < 1 || bytes > MOST_ALIGNMENT || Integer.bitCount(bytes) != 1) {
            throw new IllegalArgumentException(
                    name + " has @Aligned(" + bytes + "), which must be a power of two up to " + MOST_ALIGNMENT + ".");
        }
        return Math.max(bytes, natural);
    }

    private static int roundUp(int offset, int alignment) {
        return Math.addExact(offset, alignment - 1) & -alignment;
    }
}
