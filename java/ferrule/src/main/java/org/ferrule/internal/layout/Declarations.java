package org.ferrule.internal.layout;

import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ferrule.Aligned;
import org.ferrule.Backend;
import org.ferrule.Packed;
import org.ferrule.internal.jni.Element;

/**
 * Writes records as C structs, each after those that it holds. Assertions about their layouts follow, which save a
 * compile when such a record is first passed. The engine turns them off if one fails, and then asks the compiler what
 * differs.
 */
public final class Declarations {
    private final Backend backend;
    private final Map<String, Class<?>> declared = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    private final StringBuilder assertions = new StringBuilder();

    private Declarations(Backend backend) {
        this.backend = backend;
    }

    public static String of(List<Class<?>> records, Backend backend) {
        Declarations all = new Declarations(backend);
        records.forEach(record -> all.typeOf(Layouts.ofArgument(record, backend)));
        return records.isEmpty()
                ? ""
                : all.text + "#ifndef FERRULE_UNASSERTED\n#line 1 \"ferrule_assertions\"\n" + all.assertions
                        + "#endif\n";
    }

    /** Returns a type's name, and declares it if need be. That of an array is its elements'. */
    private String typeOf(Layout layout) {
        if (layout instanceof Layout.Sequence sequence) {
            return typeOf(sequence.element);
        } else if (layout instanceof Layout.Scalar scalar) {
            return scalar(scalar.element);
        } else if (layout instanceof Layout.Pointer pointer) {
            Class<?> element = pointer.element;
            return (element == null ? "void" : typeOf(Layouts.ofArray(element.arrayType(), backend))) + "*";
        }
        Layout.Composite record = (Layout.Composite) layout;
        if (record.lane != null) {
            String lane =
                    record.lane == Element.BYTE ? "char" : scalar(record.lane).replace(" ", "");
            return lane + record.fields.size();
        }
        Class<?> earlier = declared.putIfAbsent(record.toString(), record.type());
        if (earlier == null) {
            declare(record);
        } else if (earlier != record.type()) {
            throw new IllegalArgumentException(earlier.getName() + " and "
                    + record.type().getName() + " would both be the struct " + record + ".");
        }
        return record.toString();
    }

    private void declare(Layout.Composite record) {
        StringBuilder struct = new StringBuilder(
                "typedef struct" + attributesOf(record.type(), record.alignment()) + " " + record + " {\n");
        for (Field field : record.fields) {
            struct.append("    ").append(typeOf(field.layout())).append(' ').append(field.name());
            for (Layout it = field.layout(); it instanceof Layout.Sequence sequence; it = sequence.element) {
                struct.append('[').append(sequence.length).append(']');
            }
            struct.append(attributesOf(field.component(), field.alignment())).append(";\n");
        }
        text.append(struct).append("} ").append(record).append(";\n");
        assertLayout(record);
    }

    /** An array of negative length is an assertion in every version of both languages. */
    private void assertLayout(Layout.Composite record) {
        boolean onCuda = backend == Backend.CUDA;
        List<String> facts = new ArrayList<>();
        facts.add("sizeof(" + record + ") == " + record.size());
        facts.add("__alignof__(" + record + ") == " + record.alignment());
        for (Field field : record.fields) {
            String member = "((" + record + "*) 0)->" + field.name();
            String offset = onCuda
                    ? "__INTADDR__(&" + member + ")"
                    : "__builtin_offsetof(" + record + ", " + field.name() + ")";
            facts.add(offset + " == " + field.offset());
            facts.add("sizeof(" + member + ") == " + field.layout().size());
        }
        // Clang warns of && between constants.
        String all = "(" + String.join(") & (", facts) + ")";
        assertions.append("typedef char ferrule_layout_of_" + record + "[" + all + " ? 1 : -1];\n");
    }

    private String scalar(Element element) {
        return switch (element) {
            // OpenCL leaves the size of bool open, and lets none cross to the host.
            case BOOLEAN -> backend == Backend.CUDA ? "bool" : "uchar";
            case BYTE -> "signed char";
            case CHAR -> "unsigned short";
            case LONG -> backend == Backend.CUDA ? "long long" : "long";
            case SHORT, INT, FLOAT, DOUBLE -> element.toString();
        };
    }

    /**
     * Writes the alignment that results, not a lesser one that was asked for. NVRTC 13.0 would lower it, and can then
     * step through an array by another size than its own {@code sizeof}.
     */
    private static String attributesOf(AnnotatedElement place, int alignment) {
        return (place.isAnnotationPresent(Packed.class) ? " __attribute__((packed))" : "")
                + (place.isAnnotationPresent(Aligned.class) ? " __attribute__((aligned(" + alignment + ")))" : "");
    }
}
