package org.ferrule;

import java.util.Objects;
import java.util.regex.Pattern;

/** Writes Java values as C macros that mean the same in both languages and in every locale. */
final class Macros {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    /** What would end the macro's line, or carry it into the next. */
    private static final Pattern BREAK = Pattern.compile("[\\r\\n\\x00]|\\\\\\s*$");

    private Macros() {}

    static String name(String name) {
        if (!NAME.matcher(Objects.requireNonNull(name, "name")).matches()) {
            throw new IllegalArgumentException("\"" + name + "\" is no name for a macro. Use letters, digits and _.");
        }
        return name;
    }

    static String value(String name, Object value) {
        if (Objects.requireNonNull(value, "value") instanceof CharSequence text) {
            if (BREAK.matcher(text).find()) {
                throw new IllegalArgumentException("The value of " + name + " must be one line. Use Source.header.");
            }
            return text.toString();
        } else if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        } else if (value instanceof Character letter) {
            return Integer.toString(letter);
        } else if (value instanceof Float real) {
            return real(real, real.toString(), "f");
        } else if (value instanceof Double real) {
            return real(real, real.toString(), "");
        } else if (value instanceof Long integer) {
            return integer(integer, Long.MIN_VALUE, "L");
        } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return integer(((Number) value).intValue(), Integer.MIN_VALUE, "");
        }
        throw new IllegalArgumentException("The value of " + name + " is a "
                + value.getClass().getTypeName() + ", but a macro takes a primitive or a string.");
    }

    /** C has no negative literals, and the least value's magnitude does not fit its type. */
    private static String integer(long value, long least, String suffix) {
        if (value == least) {
            return "(" + (value + 1) + suffix + " - 1)";
        }
        return value < 0 ? "(" + value + suffix + ")" : value + suffix;
    }

    /** NVRTC has no macros for NaN and infinity. */
    private static String real(double value, String digits, String suffix) {
        if (!Double.isFinite(value)) {
            return "(" + (Double.isNaN(value) ? 0.0 : Math.signum(value)) + suffix + " / 0.0" + suffix + ")";
        }
        return digits.startsWith("-") ? "(" + digits + suffix + ")" : digits + suffix;
    }
}
