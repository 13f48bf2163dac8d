package org.ferrule.internal.kernel;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.jni.DeviceFacts;
import org.ferrule.internal.jni.NativeTranslator;
import org.jspecify.annotations.Nullable;

/** One kernel as the translator has written it, with what a launch must pass to it. */
final class Translation {
    /** The translator's {@code Parameter} describes each. */
    enum Role {
        VALUE,
        ELEMENTS,
        PRESENCE,
        LENGTH,
        COUNT,
        FAILURE_LOG
    }

    record Parameter(Role role, int node, int dimension, boolean isWritten, boolean isOverwritten) {}

    /** CUDA lets a kernel declare this much shared memory. More can only be added at a launch. */
    private static final long MOST_STATIC_SHARED_BYTES = 48 << 10;

    final String symbol;
    final String text;
    final long privateBytes;
    /** They are without the failure log, which comes last if there are checks. */
    final List<Parameter> parameters;

    final @Nullable CheckTable checks;
    final List<Node> nodes;
    /** Whether a Java array can be reached from the arguments, other than through a static field. */
    final boolean capturesJavaArray;

    /** {@code entry} and {@code dimensions} are as for {@link NativeTranslator#translate}. */
    Translation(Device device, Relaxed relaxed, String symbol, List<String> entry, int dimensions, Describer host) {
        DeviceFacts facts = ObjectAccess.get().kernels().factsOf(device);
        boolean isCuda = device.info().backend() == Backend.CUDA;
        Iterator<String> words = List.of(NativeTranslator.translate(
                        symbol,
                        entry.toArray(new String[0]),
                        dimensions,
                        device.info().toString(),
                        isCuda ? Math.min(facts.localMemory(), MOST_STATIC_SHARED_BYTES) : facts.localMemory(),
                        isCuda,
                        facts.hasDouble(),
                        facts.hasLongAtomics(),
                        facts.hasExactDivision(),
                        relaxed.rounding(),
                        relaxed.checks(),
                        host))
                .iterator();
        this.symbol = symbol;
        this.text = words.next();
        this.privateBytes = Long.parseLong(words.next());
        List<Parameter> all = new ArrayList<>();
        for (int left = Integer.parseInt(words.next()); left > 0; left--) {
            all.add(new Parameter(
                    Role.valueOf(words.next()),
                    Integer.parseInt(words.next()),
                    Integer.parseInt(words.next()),
                    Boolean.parseBoolean(words.next()),
                    Boolean.parseBoolean(words.next())));
        }
        boolean hasLog = all.removeIf(parameter -> parameter.role == Role.FAILURE_LOG);
        this.parameters = List.copyOf(all);
        this.checks = hasLog ? new CheckTable(words, host.classes) : null;
        this.nodes = List.copyOf(host.nodes);
        this.capturesJavaArray = nodes.stream()
                .anyMatch(it -> it.type.isArray() && it.guard != Node.Guard.DEVICE_ARRAY && !it.isStatic());
    }

    /**
     * Reads the value of each node into {@code values}. Returns the first node whose value this translation was not made
     * for, or null if there is none.
     */
    @Nullable
    Node read(@Nullable Object[] arguments, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            Node node = nodes.get(i);
            Object value = node.read(arguments, values);
            values[i] = value;
            if (!node.accepts(value)) {
                return node;
            }
        }
        return null;
    }
}
