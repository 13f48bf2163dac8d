package org.ferrule.internal.algorithm;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.layout.Layout;

/** Puts the text of a program together from this package's resources, and from the types and macros that those expect. */
final class Text {
    private final StringBuilder text = new StringBuilder();

    Text(Shape shape) {
        define("GROUP", shape.group());
        define("ITEMS", shape.items());
        define("RESIDENT_GROUPS", shape.residentGroups());
        add("groups.h");
    }

    Text define(String name, Object value) {
        text.append("#define ").append(name).append(' ').append(value).append('\n');
        return this;
    }

    Text type(String name, String definition) {
        text.append("typedef ").append(definition).append(' ').append(name).append(";\n");
        return this;
    }

    Text add(String... files) {
        for (String file : files) {
            try (InputStream in = Objects.requireNonNull(Text.class.getResourceAsStream(file), file)) {
                text.append('\n')
                        .append(new String(in.readAllBytes(), StandardCharsets.UTF_8))
                        .append('\n');
            } catch (IOException e) {
                throw new UncheckedIOException("Ferrule's own " + file + " cannot be read.", e);
            }
        }
        return this;
    }

    /** Adds what it takes for a group to scan counts of a type. */
    Text counting(String type) {
        return define("SUM", type).add("sum_operator.h", "collectives.h");
    }

    /** Adds the type {@code Key}, which has the bits of a number, and its order. */
    Text keys(Element key) {
        boolean isFloat = Numbers.isFloatingPoint(key);
        return keys(key.size(), isFloat ? "FLOAT_KEYS" : key == Element.CHAR ? "UNSIGNED_KEYS" : "SIGNED_KEYS");
    }

    Text keys(int bytes, String kind) {
        return type("Key", unsigned(bytes)).define(kind, "").add("keys.h");
    }

    /** Adds the type {@code Item}, which has the bytes of an element. */
    Text items(Layout layout) {
        return type("Word", unsigned(wordBytes(layout)))
                .define("ITEM_WORDS", layout.size() / wordBytes(layout))
                .define("ITEM_BYTES", layout.size())
                .add("items.h");
    }

    /** Returns the size of the words in which an element is moved. */
    static int wordBytes(Layout layout) {
        return Math.min(layout.alignment(), Long.BYTES);
    }

    static String unsigned(int bytes) {
        return switch (bytes) {
            case 1 -> "unsigned char";
            case 2 -> "unsigned short";
            case 4 -> "uint32";
            default -> "uint64";
        };
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
