package org.ferrule.internal.call;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import org.ferrule.internal.host.HostMemory;
import org.jspecify.annotations.Nullable;

/** Memory, and objects such as callbacks, that a driver may still use. They outlive any close and collection until this ends. */
public final class Hold {
    private static final Set<Hold> LIVE = ConcurrentHashMap.newKeySet();
    private static final Map<Object, Hold> FILED = new ConcurrentHashMap<>();
    /** Sets, so that passing the same thing again and again costs nothing more. */
    private static final Set<HostMemory> FOR_GOOD = ConcurrentHashMap.newKeySet();
    /** By identity, since NIO buffers are equal by their contents. */
    private static final Set<Object> OBJECTS_FOR_GOOD =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    private final List<HostMemory> memory;
    private final List<Object> objects;
    /** What was filed under the same key before. */
    private final List<Hold> earlier = new ArrayList<>(0);

    /** The caller has a use of each memory. */
    Hold(List<HostMemory> memory, List<Object> objects) {
        this.memory = List.copyOf(memory);
        this.objects = List.copyOf(objects);
        this.memory.forEach(HostMemory::retain);
        LIVE.add(this);
    }

    static void forGood(List<HostMemory> memory, List<Object> objects) {
        memory.stream().filter(FOR_GOOD::add).forEach(HostMemory::retain);
        if (!objects.isEmpty()) {
            OBJECTS_FOR_GOOD.addAll(objects);
        }
    }

    static @Nullable Hold takeOut(Object key) {
        return FILED.remove(key);
    }

    /** Returns how many holds have not ended. */
    public static int count() {
        return LIVE.size();
    }

    /** For a driver's thread, on which nothing may be freed: that could call the driver. */
    public void endLater() {
        ForkJoinPool.commonPool().execute(this::end);
    }

    void fileUnder(Object key) {
        FILED.merge(key, this, (old, self) -> {
            earlier.add(old);
            return self;
        });
    }

    void end() {
        if (LIVE.remove(this)) {
            memory.forEach(HostMemory::release);
            earlier.forEach(Hold::end);
        }
    }

    @Override
    public String toString() {
        return "Hold on " + memory.size() + " buffers and " + objects.size() + " other objects";
    }
}
