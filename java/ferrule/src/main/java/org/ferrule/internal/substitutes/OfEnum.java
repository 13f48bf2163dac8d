package org.ferrule.internal.substitutes;

/** The JDK's {@code compareTo} looks at the classes of both constants by reflection. */
final class OfEnum {
    private OfEnum() {}

    @SuppressWarnings("EnumOrdinal")
    static int compareTo(Enum<?> own, Enum<?> other) {
        return own.ordinal() - other.ordinal();
    }
}
