package org.ferrule.internal.substitutes;

import org.jspecify.annotations.Nullable;

/** The JDK's {@code equals} starts by comparing identities, which objects do not have on a device. */
final class OfObjects {
    private OfObjects() {}

    static boolean equals(@Nullable Object first, @Nullable Object second) {
        return first == null ? second == null : first.equals(second);
    }
}
