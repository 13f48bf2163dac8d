package org.ferrule.internal.host;

import java.lang.System.Logger.Level;
import java.lang.ref.Reference;
import java.nio.Buffer;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeHost;

/** A direct buffer may be a view of a memory segment, whose arena another thread can close in the middle of a copy. */
public final class Arenas {
    private static final int JDK = Runtime.version().feature();

    private Arenas() {}

    /**
     * Runs work that uses a direct buffer's address. Meanwhile, closing the buffer's arena throws.
     *
     * @return false, without running the work, if this JDK has no way to keep the arena open
     * @throws IllegalStateException if the arena is closed
     */
    public static boolean whileOpen(Buffer direct, Runnable work) {
        boolean canHold = JDK >= 21;
        try {
            if (canHold) {
                NativeHost.holdSession(direct, true);
            } else if (NativeHost.hasSegment(direct, segmentType())) {
                return false;
            }
        } catch (LinkageError e) {
            Library.LOG.log(Level.DEBUG, "A direct buffer is copied through the heap, since its arena is unknown.", e);
            return false;
        }
        try {
            work.run();
            return true;
        } finally {
            if (canHold) {
                NativeHost.holdSession(direct, false);
            }
            Reference.reachabilityFence(direct);
        }
    }

    private static String segmentType() {
        return JDK < 19 ? "Ljdk/internal/access/foreign/MemorySegmentProxy;" : "Ljava/lang/foreign/MemorySegment;";
    }
}
