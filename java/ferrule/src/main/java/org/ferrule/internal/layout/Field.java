package org.ferrule.internal.layout;

import java.lang.reflect.RecordComponent;

/** A record's component, at its place in the struct. */
public record Field(RecordComponent component, int offset, int alignment, Layout layout) {
    public String name() {
        return component.getName();
    }

    /** Returns what messages call a component, such as {@code Body.mass}. */
    static String nameOf(RecordComponent component) {
        return component.getDeclaringRecord().getSimpleName() + "." + component.getName();
    }
}
