package jcuda.driver;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.ferrule.internal.dropin.Names;
import org.jspecify.annotations.Nullable;

/** Options for the driver's compiler and linker, by their {@link CUjit_option}. A call writes their answers back. */
public class JITOptions {
    final Map<Integer, @Nullable Object> values = new LinkedHashMap<>();

    /** Makes an empty set. */
    public JITOptions() {}

    /** Sets an option that has no value. */
    public void put(int key) {
        values.put(key, null);
    }

    /** Sets an option to a number. */
    public void putInt(int key, int value) {
        values.put(key, value);
    }

    /** Sets an option to a number. */
    public void putFloat(int key, float value) {
        values.put(key, value);
    }

    /** Sets an option to an array, such as one for a log. */
    public void putBytes(int key, byte[] value) {
        values.put(key, value);
    }

    /** Unsets an option. */
    public void remove(int key) {
        values.remove(key);
    }

    /** Returns an option's value, or 0 if that is no int. */
    public int getInt(int key) {
        return values.get(key) instanceof Integer value ? value : 0;
    }

    /** Returns an option's value, or 0 if that is no float. */
    public float getFloat(int key) {
        return values.get(key) instanceof Float value ? value : 0;
    }

    /** Returns an option's array, or null if it has none. */
    public byte @Nullable [] getBytes(int key) {
        return values.get(key) instanceof byte[] value ? value : null;
    }

    /** Returns the text in an option's array, or null if it has none. */
    public @Nullable String getString(int key) {
        return values.get(key) instanceof byte[] value ? Names.ofBytes(value) : null;
    }

    @Override
    public String toString() {
        return "JITOptions[" + list(",") + "]";
    }

    /** Returns the options, each on a line of its own. */
    public String toFormattedString() {
        return "JITOptions:\n    " + list("\n    ");
    }

    private String list(String separator) {
        StringJoiner text = new StringJoiner(separator);
        values.forEach((key, value) ->
                text.add(CUjit_option.stringFor(key) + "=" + (value instanceof byte[] ? getString(key) : value)));
        return text.toString();
    }
}
