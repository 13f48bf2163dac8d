package org.ferrule.foreign;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.layout.Field;
import org.ferrule.internal.layout.Layout;

/** Restates Ferrule's layouts as the JDK's. */
final class MemoryLayouts {
    private MemoryLayouts() {}

    static MemoryLayout of(Layout layout) {
        return of(layout, layout.alignment());
    }

    /** Nothing inside a packed field is aligned to more than the field is. */
    private static MemoryLayout of(Layout layout, int mostAlignment) {
        int alignment = Math.min(layout.alignment(), mostAlignment);
        return switch (layout) {
            case Layout.Scalar scalar -> valueOf(scalar).withByteAlignment(alignment);
            case Layout.Pointer pointer -> ValueLayout.ADDRESS.withByteAlignment(alignment);
            case Layout.Sequence array -> MemoryLayout.sequenceLayout(array.length, of(array.element, alignment));
            case Layout.Composite record -> structOf(record, alignment);
        };
    }

    private static MemoryLayout structOf(Layout.Composite record, int alignment) {
        List<MemoryLayout> members = new ArrayList<>();
        int end = 0;
        for (Field field : record.fields) {
            pad(members, field.offset() - end);
            members.add(
                    of(field.layout(), Math.min(field.alignment(), alignment)).withName(field.name()));
            end = field.offset() + field.layout().size();
        }
        pad(members, record.size() - end);
        return MemoryLayout.structLayout(members.toArray(MemoryLayout[]::new)).withByteAlignment(alignment);
    }

    private static void pad(List<MemoryLayout> members, int bytes) {
        if (bytes > 0) {
            members.add(MemoryLayout.paddingLayout(bytes));
        }
    }

    private static ValueLayout valueOf(Layout.Scalar scalar) {
        return switch (scalar.element) {
            case BOOLEAN -> ValueLayout.JAVA_BOOLEAN;
            case BYTE -> ValueLayout.JAVA_BYTE;
            case SHORT -> ValueLayout.JAVA_SHORT;
            case CHAR -> ValueLayout.JAVA_CHAR;
            case INT -> ValueLayout.JAVA_INT;
            case LONG -> ValueLayout.JAVA_LONG;
            case FLOAT -> ValueLayout.JAVA_FLOAT;
            case DOUBLE -> ValueLayout.JAVA_DOUBLE;
        };
    }
}
