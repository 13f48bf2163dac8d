package org.ferrule.internal.algorithm;

import java.nio.ByteBuffer;
import org.ferrule.Backend;
import org.ferrule.DeviceInfo;
import org.ferrule.internal.jni.Element;

/** Java's primitive types as the algorithms' kernels spell them and as the host reads them back. */
final class Numbers {
    private Numbers() {}

    static boolean isFloatingPoint(Element element) {
        return element == Element.FLOAT || element == Element.DOUBLE;
    }

    static String typeOf(Element element, DeviceInfo device) {
        return switch (element) {
            case BYTE -> device.backend() == Backend.CUDA ? "signed char" : "char";
            case BOOLEAN, CHAR -> Text.unsigned(element.size());
            case LONG -> "int64";
            case SHORT, INT, FLOAT, DOUBLE -> element.type().getName();
        };
    }

    /**
     * Returns the type in which elements are added up if the sum is of their own type. Floats are added as doubles where that can
     * be done, because a float sum of millions of them would lose the small ones.
     */
    static String sumTypeOf(Element element, DeviceInfo device) {
        if (isFloatingPoint(element)) {
            return device.supportsDouble() ? "double" : "float";
        }
        return Text.unsigned(Math.max(element.size(), Integer.BYTES));
    }

    /** Returns the box of the primitive at an index. */
    static Object read(Element element, ByteBuffer bytes, int at) {
        return switch (element) {
            case BOOLEAN -> (Object) (bytes.get(at) != 0);
            case BYTE -> (Object) bytes.get(at);
            case SHORT -> (Object) bytes.getShort(at);
            case CHAR -> (Object) bytes.getChar(at);
            case INT -> (Object) bytes.getInt(at);
            case LONG -> (Object) bytes.getLong(at);
            case FLOAT -> (Object) bytes.getFloat(at);
            case DOUBLE -> (Object) bytes.getDouble(at);
        };
    }

    /** Returns the number at an index as a Long or a Double. */
    static Number readWide(Element element, ByteBuffer bytes, int at) {
        Object value = read(element, bytes, at);
        if (isFloatingPoint(element)) {
            return ((Number) value).doubleValue();
        }
        return value instanceof Character letter ? (long) letter : ((Number) value).longValue();
    }
}
