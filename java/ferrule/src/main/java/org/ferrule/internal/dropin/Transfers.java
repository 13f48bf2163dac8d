package org.ferrule.internal.dropin;

import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.ferrule.error.DriverException;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeDevice;
import org.ferrule.internal.life.Completion;
import org.ferrule.internal.life.Resource;

/** Copies Java arrays through the transfer engine, to and from memory in a context that a drop-in's user has made. */
public final class Transfers {
    /** A device in a context, by the driver's handles. The back end is {@code cuda} or {@code opencl}. */
    public record Place(String backend, long context, long device) {}

    private static final Map<Place, Resource> ENGINES = new ConcurrentHashMap<>();

    private Transfers() {}

    /**
     * Copies a span of whole elements, once the caller has waited for the work before it. Returns false if the engine
     * cannot. The driver's own function then can, or says why not in its own terms.
     *
     * @param open returns the engine's device for the place, or 0
     */
    public static boolean copy(Place place, LongSupplier open, long memory, long offset, Span host, boolean upload) {
        try {
            Resource engine = ENGINES.computeIfAbsent(place, key -> {
                long device = open.getAsLong();
                return device == 0 ? null : Resource.of(key, device, NativeDevice::free, null, Resource.Kind.OTHER);
            });
            return engine != null && engine.with(place, device -> copy(device, memory, offset, host, upload));
        } catch (DriverException | IllegalArgumentException | IllegalStateException e) {
            Library.LOG.log(Level.DEBUG, "A copy is left to the driver.", e);
            return false;
        }
    }

    /** Releases the pinned memory and the streams in some contexts. It must come before they are destroyed. */
    public static void forget(String backend, LongPredicate contexts) {
        ENGINES.forEach((place, engine) -> {
            if (place.backend.equals(backend) && contexts.test(place.context) && ENGINES.remove(place, engine)) {
                engine.close();
            }
        });
    }

    private static boolean copy(long device, long memory, long offset, Span host, boolean upload) {
        long array = NativeArray.adopt(device, memory, offset + host.bytes());
        try {
            int element = host.element().code();
            Completion.finishTransfer(NativeArray.transferArray(
                    array, offset, host.bytes(), upload, host.array(), element, host.offset()));
            return true;
        } finally {
            NativeArray.free(array);
        }
    }
}
