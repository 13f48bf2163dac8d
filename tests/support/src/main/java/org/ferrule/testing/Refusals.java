package org.ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Assertions on exceptions and what they say. */
public final class Refusals {
    private Refusals() {}

    public static <T extends Throwable> T assertFails(Class<T> type, Executable call, String... parts) {
        T thrown = assertThrows(type, call);
        assertContains(String.valueOf(thrown.getMessage()), parts);
        return thrown;
    }

    public static void assertRefused(Executable call, String... parts) {
        assertFails(IllegalArgumentException.class, call, parts);
    }

    public static void assertClosed(Executable call, String what) {
        assertFails(IllegalStateException.class, call, what, "is closed");
    }

    public static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "No \"" + part + "\" in: " + text);
        }
    }
}
