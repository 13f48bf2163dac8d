package org.ferrule;

import java.lang.reflect.Array;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeImage;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.launch.Launch;
import org.ferrule.internal.layout.Description;
import org.ferrule.internal.layout.Description.Passing;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.jspecify.annotations.Nullable;

/**
 * Writes one kernel's arguments into a {@link Launch}. The engine checks them there, all but the layout of records:
 * that takes the compiler, so it is asked for here, once. The caller holds a use of the kernel.
 */
final class Arguments {
    private record Check(Passing passing, Layout layout) {}

    private final Device device;
    private final boolean onCuda;
    private final long kernel;
    private final String name;
    private final List<Kernel.Parameter> parameters;
    /** The records that were given to {@link Source#declare}. */
    private final List<Class<?>> declared;

    private final Set<List<Object>> passed = ConcurrentHashMap.newKeySet();
    /** By parameter and path. */
    private final Map<List<Object>, Integer> innerSlots = new ConcurrentHashMap<>();
    /** By parameter. A check's fields are final, so threads may race on it. */
    private final @Nullable Check[] latest;
    /** Threads may race on it, since foreseeing twice does no harm. */
    private boolean hasForeseen;

    Arguments(Device device, long kernel, String name, List<Kernel.Parameter> parameters, List<Class<?>> declared) {
        this.declared = declared;
        this.device = device;
        this.onCuda = device.info().backend() == Backend.CUDA;
        this.kernel = kernel;
        this.name = name;
        this.latest = new Check[parameters.size()];
        this.parameters = parameters;
    }

    /** Returns how a launch moves data, given that its objects have been listed. */
    static Flow flowOf(Launch launch) {
        return new Flow(spansOf(launch.objects()), spansOf(launch.written()), List.of(), null);
    }

    /** Returns whether an object of a launch may depend on a failed kernel. */
    static boolean hasMarks(Launch launch) {
        for (int i = 0; i < launch.objects().size(); i++) {
            if (!spanOf(launch.objects().get(i)).marks().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the kernel can only read what is passed for a parameter. */
    boolean isConst(int parameter) {
        return parameter < parameters.size() && parameters.get(parameter).isReadOnly();
    }

    /** Before a kernel's first launch, it has the compiler look at all the structs of these arguments at once. */
    void foresee(@Nullable Object[] arguments, int first) {
        if (!hasForeseen) {
            hasForeseen = true;
            foreseeLayouts(Arrays.asList(arguments).subList(first, arguments.length));
        }
    }

    /** The same for the parameters of a bound method. */
    void foresee(List<Parameter> bound) {
        List<@Nullable Object> layouts = new ArrayList<>();
        for (Parameter parameter : bound) {
            Class<?> type = parameter.getType();
            if (type.isRecord()) {
                layouts.add(Layouts.ofArgument(type, device.info().backend()));
            } else {
                layouts.add(type == DeviceArray.class ? elementsOf(parameter.getParameterizedType()) : null);
            }
        }
        foreseeLayouts(layouts);
    }

    /** An argument counts for the parameter at its own place. Where that is wrong, only the compile is wasted. */
    private void foreseeLayouts(List<@Nullable Object> arguments) {
        Map<Integer, Layout> structs = new TreeMap<>();
        for (int place = 0; place < arguments.size(); place++) {
            Object it = arguments.get(place);
            if (it instanceof DeviceArray<?> array && !array.isNone() && !array.isUntyped()) {
                it = array.layout();
            } else if (it instanceof Record) {
                it = Layouts.ofArgument(it.getClass(), device.info().backend());
            }
            if (it instanceof Layout.Composite struct && !declared.contains(struct.type())) {
                structs.put(place, struct);
            }
        }
        if (structs.size() > 1) {
            Description.foresee(kernel, structs);
        }
    }

    void add(Launch launch, @Nullable Object argument) {
        if (argument instanceof DeviceArray<?> array) {
            addArray(launch, array, -1);
            return;
        }
        Element element = Element.ofValue(argument);
        if (argument != null && element != null) {
            launch.addScalar(element, element.bits(argument));
        } else {
            addRarer(launch, argument);
        }
    }

    /** Adds what stands for any argument of a declared type, for {@link Launch#checkTypes}. */
    void addAny(Launch launch, Class<?> type, Type generic) {
        Element element = Element.ofType(type);
        if (element != null) {
            launch.addScalar(element, 0);
        } else if (type == DeviceArray.class) {
            addAnyArray(launch, generic);
        } else if (type.isRecord()) {
            launch.addAnyRecord(checkedLayout(launch, type));
        } else if (List.class.isAssignableFrom(type)) {
            launch.addTable(0, 0);
        } else if (type.isArray() && type.getComponentType().isPrimitive()) {
            launch.addVector(Element.ofArray(type), type, 0);
        } else if (type == LocalMemory.class) {
            launch.addLocalRecords(0);
        } else if (type == DeviceImage.class || type == DeviceImage.Sampled.class) {
            boolean sampled = type != DeviceImage.class;
            launch.addImage(sampled && onCuda, 0, 0, 0, 0);
            if (sampled && !onCuda) {
                launch.addSampler(0);
            }
        } else if (type == Sampler.class) {
            launch.addSampler(0);
        } else {
            launch.addOther(type);
        }
    }

    private void addAnyArray(Launch launch, Type generic) {
        Layout layout = elementsOf(generic);
        if (layout instanceof Layout.Scalar scalar) {
            launch.addArray(scalar.element, 0, 0, 0);
            return;
        } else if (layout != null) {
            check(launch, Passing.ARRAY, layout);
        }
        launch.addRecords(1, 0, 0, 0);
    }

    /** Returns the layout of the elements of a type such as {@code DeviceArray<float[]>}, if it names them. */
    private @Nullable Layout elementsOf(Type generic) {
        return generic instanceof ParameterizedType it && it.getActualTypeArguments()[0] instanceof Class<?> arrayType
                ? Layouts.ofArray(arrayType, device.info().backend())
                : null;
    }

    private void addRarer(Launch launch, @Nullable Object argument) {
        if (argument instanceof LocalMemory local) {
            addLocal(launch, local);
        } else if (argument instanceof Record record) {
            Layout layout = checkedLayout(launch, record.getClass());
            int parameter = nextParameter(launch);
            launch.addRecord(
                    layout,
                    record,
                    layout.hasPointers() ? (path, array) -> addInner(launch, innerSlot(parameter, path), array) : null);
        } else if (argument instanceof List<?> list) {
            addList(launch, list);
        } else if (argument != null
                && argument.getClass().isArray()
                && argument.getClass().getComponentType().isPrimitive()) {
            launch.addVector(Element.ofArray(argument.getClass()), argument, Array.getLength(argument));
        } else if (argument instanceof DeviceImage<?> image) {
            use(launch, image, image.device(), false);
            image.addTo(launch, NativeImage.UNSAMPLED);
        } else if (argument instanceof DeviceImage.Sampled sampled) {
            use(launch, sampled.image, sampled.image.device(), false);
            sampled.image.addTo(launch, onCuda ? sampled.sampler.code() : NativeImage.UNSAMPLED);
            if (!onCuda) {
                addRarer(launch, sampled.sampler);
            }
        } else if (argument instanceof Sampler sampler) {
            int code = sampler.code();
            launch.addSampler(onCuda ? 0 : device.resource.with(device, it -> NativeImage.sampler(it, code)));
        } else {
            launch.addOther(argument == null ? null : argument.getClass());
        }
    }

    /** {@code slot} is that of an inner argument, or else -1. */
    private void addArray(Launch launch, DeviceArray<?> array, int slot) {
        if (!array.isNone()) {
            use(launch, array, array.device(), slot >= 0);
            if (!(array.layout() instanceof Layout.Scalar) && !array.isUntyped()) {
                if (slot < 0) {
                    check(launch, Passing.ARRAY, array.layout());
                } else {
                    checkOnce(launch, latest.length + slot, Passing.ARRAY, array.layout());
                }
            }
        }
        if (slot >= 0) {
            launch.nextIsInner(slot);
        }
        array.addTo(launch);
    }

    /** Adds what a list or a record holds, and returns its address. Without a slot, the engine refuses the holder. */
    private long addInner(Launch launch, int slot, @Nullable Object element) {
        if (slot < 0) {
            return 0;
        } else if (element instanceof DeviceArray<?> array) {
            addArray(launch, array, slot);
            return array.isNone() ? 0 : array.driverHandle();
        }
        launch.nextIsInner(slot);
        launch.addOther(element == null ? null : element.getClass());
        return 0;
    }

    private void addList(Launch launch, List<?> list) {
        int slot = innerSlot(nextParameter(launch), "");
        if (slot < 0) {
            launch.addTable(0, 0);
            return;
        }
        long[] addresses = list.stream()
                .mapToLong(element -> addInner(launch, slot, element))
                .toArray();
        DeviceArray<long[]> table = Capture.outside(() -> device.uploadUncounted(addresses));
        launch.releaseAtEnd(table::close);
        if (launch.listsObjects()) {
            launch.note(table, false);
        }
        launch.addTable(table.key(), table.byteSize());
    }

    /** Returns -1 if the parameter has no pointer at that path. */
    private int innerSlot(int parameter, String path) {
        return parameter >= latest.length
                ? -1
                : innerSlots.computeIfAbsent(
                        List.of(parameter, path), key -> NativeProgram.innerSlot(kernel, parameter, path));
    }

    /** Returns the layout of a record that is passed by value. */
    private Layout checkedLayout(Launch launch, Class<?> record) {
        Layout layout = Layouts.ofArgument(record, device.info().backend());
        if (layout.hasPointers() && !onCuda) {
            throw new IllegalArgumentException(
                    name + ": argument " + (launch.count() + 1) + " is a " + layout
                            + ", which holds a DeviceArray, but OpenCL has no pointers in structs. Make each array a parameter.");
        }
        check(launch, Passing.VALUE, layout);
        return layout;
    }

    private int nextParameter(Launch launch) {
        return launch.count() - (onCuda ? launch.locals() : 0);
    }

    private void addLocal(Launch launch, LocalMemory local) {
        Layout layout = local.layoutOn(device.info().backend());
        if (layout instanceof Layout.Scalar scalar) {
            launch.addLocal(scalar.element, layout.bytes(local.length));
            return;
        }
        // CUDA's shared memory is no parameter, and has no type to compare with.
        if (!onCuda) {
            check(launch, Passing.LOCAL, layout);
        }
        launch.addLocalRecords(layout.bytes(local.length));
    }

    private void check(Launch launch, Passing passing, Layout layout) {
        int parameter = nextParameter(launch);
        // The engine refuses an argument too many.
        if (parameter >= latest.length) {
            return;
        }
        Check last = latest[parameter];
        if (last == null || last.layout != layout || last.passing != passing) {
            checkOnce(launch, parameter, passing, layout);
            latest[parameter] = new Check(passing, layout);
        }
    }

    private void checkOnce(Launch launch, int parameter, Passing passing, Layout layout) {
        List<Object> key = List.of(parameter, passing, layout);
        if (!passed.contains(key)) {
            Description.checkParameter(
                    kernel, parameter, launch.count(), passing, layout, declared.contains(layout.type()));
            passed.add(key);
        }
    }

    /** Checks that an array or an image is of this device, and notes it for a capture or a flow. */
    private void use(Launch launch, Object argument, Device owner, boolean isInner) {
        if (owner != device) {
            throw new IllegalArgumentException(name + ": argument " + (launch.count() + 1)
                    + " belongs to another Device, on " + owner.info().id() + ".");
        }
        if (launch.listsObjects()) {
            launch.note(argument, isInner || !isConst(nextParameter(launch)));
        }
    }

    private static List<Span> spansOf(List<Object> objects) {
        List<Span> spans = new ArrayList<>(objects.size());
        for (Object object : objects) {
            spans.add(spanOf(object));
        }
        return spans;
    }

    private static Span spanOf(Object object) {
        return object instanceof DeviceArray<?> array ? array.span : ((DeviceImage<?>) object).span;
    }
}
