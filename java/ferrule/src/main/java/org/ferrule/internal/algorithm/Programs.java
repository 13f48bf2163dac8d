package org.ferrule.internal.algorithm;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.ferrule.Device;
import org.ferrule.Program;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.kernel.Relaxed;
import org.ferrule.internal.kernel.Sources;
import org.ferrule.internal.kernel.Target;

/** The programs of one device's algorithms that have no lambda in them. Each is compiled when it is first needed. */
final class Programs {
    final Tuning tuning;

    private final Device device;
    private final Map<List<?>, Program> known = new ConcurrentHashMap<>();

    Programs(Device device, Tuning tuning) {
        this.device = device;
        this.tuning = tuning;
    }

    static Programs of(Device device) {
        return ObjectAccess.get().kernels().attached(device, Programs.class, it -> new Programs(it, Tuning.of(it)));
    }

    /** {@code key} has a name and all that the text depends on. */
    Program get(List<?> key, Supplier<Text> text) {
        Program program = known.get(key);
        if (program != null) {
            return program;
        }
        // Two threads may both compile it, but neither holds a lock of the map for that long.
        program = device.compile(Sources.of(
                Target.of(device),
                new Relaxed(false, false),
                Programs.class,
                text.get().toString()));
        Program earlier = known.putIfAbsent(key, program);
        if (earlier != null) {
            program.close();
        }
        return earlier == null ? program : earlier;
    }
}
