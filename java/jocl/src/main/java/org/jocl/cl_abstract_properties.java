package org.jocl;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.StringJoiner;

/** A list of names and values, as a pointer to them. Its array always ends in the 0 that C needs. */
abstract class cl_abstract_properties extends NativePointerObject {
    cl_abstract_properties() {}

    /** Adds a name and its value. */
    public void addProperty(long id, long value) {
        long[] list = list();
        long[] longer = Arrays.copyOf(list, list.length + 2);
        longer[list.length - 1] = id;
        longer[list.length] = value;
        buffer = LongBuffer.wrap(longer);
    }

    /** Returns the name of a property. */
    protected abstract String propertyString(long value);

    /** Returns the properties as {@code name=value}. */
    protected String buildString() {
        StringJoiner text = new StringJoiner(",");
        long[] list = list();
        for (int i = 0; i + 1 < list.length; i += 2) {
            text.add(propertyString(list[i]) + "=" + list[i + 1]);
        }
        return text.toString();
    }

    long[] list() {
        return target() instanceof long[] list ? list : new long[1];
    }
}
