package org.ferrule.internal.algorithm;

import java.util.Objects;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;

/** Checks the arguments of one algorithm before anything runs. A {@code role} is the name of the method's parameter. */
final class Operands {
    /** A group of the smallest size has room in local memory for a tile of such records, and for its scan. */
    private static final int LARGEST_VALUE = 256;

    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    private final String algorithm;
    private final Device device;
    private final long longestInput;

    Operands(String algorithm, Device device, long longestInput) {
        this.algorithm = algorithm;
        this.device = device;
        this.longestInput = longestInput;
    }

    /** Returns the layout of the elements of an array that is open and on this device. */
    Layout array(String role, DeviceArray<?> array) {
        ACCESS.checkOpen(Objects.requireNonNull(array, role));
        if (array.device() != device) {
            throw refusal(role + " is a " + array + ", which belongs to another Device than this Parallel.");
        }
        checkLength(role, array.length());
        return Layouts.ofArray(array.type(), device.info().backend());
    }

    /** Like {@link #array}, for numbers that are only compared. That takes no arithmetic of doubles. */
    Element keys(String role, DeviceArray<?> array) {
        if (!(array(role, array) instanceof Layout.Scalar scalar) || scalar.element == Element.BOOLEAN) {
            throw refusal(role + " is a " + array + ", but it must hold primitive numbers.");
        }
        return scalar.element;
    }

    /** Like {@link #array}, for numbers that are added. */
    Element summands(String role, DeviceArray<?> array) {
        Element element = keys(role, array);
        if (element == Element.DOUBLE && !device.info().supportsDouble()) {
            throw refusal(role + " is a " + array + ", but " + device.info() + " has no double. Use floats.");
        }
        return element;
    }

    /** Returns the layout of an identity, which is a box or a record. */
    Layout value(Object identity) {
        Class<?> type = Objects.requireNonNull(identity, "identity").getClass();
        Element element = Element.ofValue(identity);
        if (element == null && !type.isRecord()) {
            throw refusal(
                    "the identity is a " + type.getTypeName() + ", but it must be a box, such as 0f, or a record.");
        }
        Layout layout = Layouts.ofArray(
                (element == null ? type : element.type()).arrayType(),
                device.info().backend());
        if (layout.size() > LARGEST_VALUE) {
            throw refusal("a " + layout + " has " + layout.size() + " bytes, but the limit is " + LARGEST_VALUE
                    + ". Combine some of its components at a time.");
        }
        return layout;
    }

    /** Returns a number of elements that an {@code int} must be able to index. */
    int count(String role, long count) {
        if (count < 0) {
            throw refusal(role + " is " + count + ", but it cannot be negative.");
        } else if (count > Integer.MAX_VALUE) {
            throw refusal(role + " is " + count
                    + ", which is more than an int can index. Work on one slice of the data at a time.");
        }
        checkLength(role, count);
        return (int) count;
    }

    void sameLength(String role, DeviceArray<?> array, String otherRole, long length) {
        if (array.length() != length) {
            throw refusal(role + " has " + array.length() + " elements, but " + otherRole + " " + length
                    + ". Slice the longer one.");
        }
    }

    /** {@code source} completes the sentence "but ... float". */
    void sameType(String role, DeviceArray<?> array, String source, Layout wanted) {
        if (array(role, array).type() != wanted.type()) {
            throw refusal(role + " is a " + array + ", but " + source + " " + wanted + ". They must be of one type.");
        }
    }

    void apart(String role, DeviceArray<?> array, String otherRole, DeviceArray<?> other) {
        if (ACCESS.spanOf(array).overlaps(ACCESS.spanOf(other))) {
            throw refusal(role + " and " + otherRole + " overlap. Give " + role + " memory of its own.");
        }
    }

    void apartOrSame(String role, DeviceArray<?> array, String otherRole, DeviceArray<?> other) {
        if (ACCESS.spanOf(array).from() != ACCESS.spanOf(other).from()) {
            apart(role, array, otherRole, other);
        }
    }

    private void checkLength(String role, long length) {
        if (length > longestInput) {
            throw refusal(role + " stands for " + length + " elements, but the driver of " + device.info()
                    + " allows an algorithm only " + longestInput + ". Work on one slice of the data at a time.");
        }
    }

    IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException(algorithm + ": " + problem);
    }
}
