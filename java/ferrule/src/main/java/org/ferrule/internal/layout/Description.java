package org.ferrule.internal.layout;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.ferrule.internal.jni.NativeProgram;

/**
 * A layout as the engine takes it, to hold it against a compiler's.
 *
 * <p>Each member has a path, such as {@code inner.values[0]}, and four numbers: its offset, size, element and lanes,
 * which are 0 for a struct or an array. The whole comes first, with the type's name for a path. Before all the numbers
 * stands its alignment.
 */
public final class Description {
    /** How records are given to a kernel, in the order of the engine's {@code Passing}. */
    public enum Passing {
        VALUE,
        ARRAY,
        LOCAL
    }

    private final List<String> paths = new ArrayList<>();
    private final LongStream.Builder numbers = LongStream.builder();

    private Description(Layout layout, boolean isDeclared) {
        numbers.add(layout.alignment()).add(isDeclared ? 1 : 0);
        add("", 0, layout);
        paths.set(0, layout.toString());
    }

    /** Refuses a layout that a kernel's parameter does not have. It may run the compiler. */
    @SuppressWarnings("EnumOrdinal")
    public static void checkParameter(
            long kernel, int parameter, int argument, Passing passing, Layout layout, boolean isDeclared) {
        Description it = new Description(layout, isDeclared);
        NativeProgram.checkRecord(kernel, parameter, argument, passing.ordinal(), it.paths(), it.numbers());
    }

    /** Runs the compiler once for the layouts of several parameters, so that their checks need not run it for each. */
    public static void foresee(long kernel, Map<Integer, Layout> byParameter) {
        LongStream.Builder parameters = LongStream.builder();
        List<String> paths = new ArrayList<>();
        byParameter.forEach((parameter, layout) -> {
            List<String> own = new Description(layout, false).paths;
            own.set(0, "");
            own.forEach(path -> parameters.add(parameter));
            paths.addAll(own);
        });
        NativeProgram.foreseeRecords(kernel, parameters.build().toArray(), paths.toArray(new String[0]));
    }

    /** Refuses a layout that neither a program's variable nor its elements have. It may run the compiler. */
    public static void checkVariable(long program, String name, Layout layout) {
        Description it = new Description(layout, false);
        NativeProgram.checkVariable(program, name, it.paths(), it.numbers());
    }

    private String[] paths() {
        return paths.toArray(new String[0]);
    }

    private long[] numbers() {
        return numbers.build().toArray();
    }

    private void add(String path, int offset, Layout layout) {
        paths.add(path);
        numbers.add(offset).add(layout.size());
        if (layout instanceof Layout.Scalar scalar) {
            numbers.add(scalar.element.code()).add(1);
        } else if (layout instanceof Layout.Pointer) {
            numbers.add(0).add(-1);
        } else if (layout instanceof Layout.Composite vector && vector.lane != null) {
            numbers.add(vector.lane.code()).add(vector.fields.size());
        } else if (layout instanceof Layout.Composite struct) {
            numbers.add(0).add(0);
            String prefix = path.isEmpty() ? "" : path + ".";
            for (Field field : struct.fields) {
                add(prefix + field.name(), offset + field.offset(), field.layout());
            }
        } else {
            numbers.add(0).add(0);
            add(path + "[0]", offset, ((Layout.Sequence) layout).element);
        }
    }
}
