package org.ferrule.internal.dropin;

import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.StringJoiner;

/** How the drop-ins print flags, structs and C's text. */
public final class Names {
    private Names() {}

    /** A constant that is no single bit counts only if it is the whole value. */
    public static String ofFlags(long value, long[] flags, String... names) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < flags.length; i++) {
            if (Long.bitCount(flags[i]) != 1 && flags[i] == value) {
                return names[i];
            } else if (Long.bitCount(flags[i]) == 1 && (value & flags[i]) != 0) {
                text.append(names[i]).append(' ');
            }
        }
        return value == 0 ? "(none)" : text.toString();
    }

    /** Returns each public field as {@code name=value}. Bytes that are text print as that. */
    public static String ofFields(Object struct, String separator) {
        StringJoiner text = new StringJoiner(separator);
        for (Field field : struct.getClass().getFields()) {
            try {
                Object value = field.get(struct);
                String list = Arrays.deepToString(new Object[] {value});
                boolean isText = value instanceof byte[] && field.getName().equals("name");
                text.add(field.getName() + "="
                        + (isText ? ofBytes((byte[]) value) : list.substring(1, list.length() - 1)));
            } catch (IllegalAccessException e) {
                text.add(field.getName());
            }
        }
        return text.toString();
    }

    /** Returns the text up to the first zero. */
    public static String ofBytes(byte[] bytes) {
        int end = 0;
        while (end < bytes.length && bytes[end] != 0) {
            end++;
        }
        return new String(bytes, 0, end, StandardCharsets.UTF_8);
    }

    public static byte[] toBytes(String text, int length) {
        return Arrays.copyOf(text.getBytes(StandardCharsets.UTF_8), length);
    }
}
