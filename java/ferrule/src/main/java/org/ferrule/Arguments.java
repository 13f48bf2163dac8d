package org.ferrule;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeImage;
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
    private final Set<List<Object>> passed = ConcurrentHashMap.newKeySet();
    /** By parameter. A check's fields are final, so threads may race on it. */
    private final @Nullable Check[] latest;

    Arguments(Device device, long kernel, String name, int parameters) {
        this.device = device;
        this.onCuda = device.info().backend() == Backend.CUDA;
        this.kernel = kernel;
        this.name = name;
        this.latest = new Check[parameters];
    }

    void add(Launch launch, @Nullable Object argument) {
        if (argument instanceof DeviceArray<?> array) {
            use(launch, array, array.device());
            if (!(array.layout() instanceof Layout.Scalar)) {
                check(launch, Passing.ARRAY, array.layout());
            }
            array.addTo(launch);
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
            Layout layout = Layouts.ofRecord(type, device.info().backend());
            check(launch, Passing.VALUE, layout);
            launch.addAnyRecord(layout);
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
        List<Type> given = generic instanceof ParameterizedType it ? List.of(it.getActualTypeArguments()) : List.of();
        if (!given.isEmpty() && given.get(0) instanceof Class<?> arrayType) {
            Layout layout = Layouts.ofArray(arrayType, device.info().backend());
            if (layout instanceof Layout.Scalar scalar) {
                launch.addArray(scalar.element, 0, 0, 0);
                return;
            }
            check(launch, Passing.ARRAY, layout);
        }
        launch.addRecords(0, 0, 0);
    }

    private void addRarer(Launch launch, @Nullable Object argument) {
        if (argument instanceof LocalMemory local) {
            addLocal(launch, local);
        } else if (argument instanceof Record record) {
            Layout layout = Layouts.ofRecord(record.getClass(), device.info().backend());
            check(launch, Passing.VALUE, layout);
            launch.addRecord(layout, record);
        } else if (argument instanceof DeviceImage<?> image) {
            use(launch, image, image.device());
            image.addTo(launch, NativeImage.UNSAMPLED);
        } else if (argument instanceof DeviceImage.Sampled sampled) {
            use(launch, sampled.image, sampled.image.device());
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
        int parameter = launch.count() - (onCuda ? launch.locals() : 0);
        // The engine refuses an argument too many.
        if (parameter >= latest.length) {
            return;
        }
        Check last = latest[parameter];
        if (last == null || last.layout != layout || last.passing != passing) {
            List<Object> key = List.of(parameter, passing, layout);
            if (!passed.contains(key)) {
                Description.checkParameter(kernel, parameter, launch.count(), passing, layout);
                passed.add(key);
            }
            latest[parameter] = new Check(passing, layout);
        }
    }

    /** Checks that an array or an image is of this device, and notes it for a capture. */
    private void use(Launch launch, Object argument, Device owner) {
        if (owner != device) {
            throw new IllegalArgumentException(name + ": argument " + (launch.count() + 1)
                    + " belongs to another Device, on " + owner.info().id() + ".");
        }
        launch.note(argument);
    }
}
