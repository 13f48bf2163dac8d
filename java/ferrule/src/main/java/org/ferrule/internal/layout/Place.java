package org.ferrule.internal.layout;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ferrule.internal.jni.Element;

/** Where a primitive lies in a struct. */
public record Place(int offset, Element element) {
    private static final Pattern STEP = Pattern.compile("\\.([^.\\[]+)|\\[([0-9]{1,9})]");

    /** Follows a path such as {@code position.x} or {@code weights[2]}. */
    public static Place of(Layout whole, String path) {
        Matcher step = STEP.matcher("." + path);
        Layout layout = whole;
        int offset = 0;
        for (int at = 0; at <= path.length(); at = step.end()) {
            boolean isStep = step.region(at, path.length() + 1).lookingAt();
            if (isStep && layout instanceof Layout.Composite record && step.group(1) != null) {
                Field field = record.fields.stream()
                        .filter(it -> it.name().equals(step.group(1)))
                        .findFirst()
                        .orElseThrow(() -> missing(whole, path, record));
                offset += field.offset();
                layout = field.layout();
            } else if (isStep
                    && layout instanceof Layout.Sequence array
                    && step.group(2) != null
                    && Integer.parseInt(step.group(2)) < array.length) {
                offset += Integer.parseInt(step.group(2)) * array.element.size();
                layout = array.element;
            } else {
                throw missing(whole, path, layout);
            }
        }
        if (layout instanceof Layout.Scalar scalar) {
            return new Place(offset, scalar.element);
        }
        throw missing(whole, path, layout);
    }

    private static IllegalArgumentException missing(Layout whole, String path, Layout reached) {
        String has = "no parts";
        if (reached instanceof Layout.Composite record) {
            has = "the fields " + record.fields.stream().map(Field::name).toList();
        } else if (reached instanceof Layout.Sequence array) {
            has = array.length + " elements";
        }
        return new IllegalArgumentException(
                whole + " has no primitive at \"" + path + "\". The " + reached + " on the way has " + has + ".");
    }
}
