package org.ferrule.internal.jcuda;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import jcuda.NativePointerObject;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUgraph;
import org.ferrule.internal.cuda.Lifetimes;
import org.ferrule.internal.dropin.Span;
import org.ferrule.internal.dropin.Targets;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Java arrays in graphs. A graph keeps the addresses that it copies, so it gets a native mirror of each array. A launch
 * of it fills the mirrors, waits for the graph, and brings back those that were written.
 */
public final class Graphs {
    private static final class Mirror {
        final Span whole;
        final HostBuffer memory;
        volatile boolean written;

        Mirror(Object array) {
            whole = new Span(array, 0, Targets.sizeOf(array));
            memory = HostAccess.get().collected(whole.bytes());
        }

        void fill() {
            whole.copyTo(memory.address());
        }

        void bringBack() {
            if (written) {
                whole.copyFrom(memory.address());
            }
        }
    }

    // By the handle of a graph or an executable, and of a node. Both are guarded by the class.
    private static final Map<Long, Set<Mirror>> MIRRORS = new HashMap<>();
    private static final Map<Long, Long> GRAPH_OF = new HashMap<>();
    private static final List<Mirror> RUNNING = new CopyOnWriteArrayList<>();

    private Graphs() {}

    /** Prepares a call that adds a node to a graph, or with no node one that changes an executable. */
    public static void add(Args args, NativePointerObject owner, @Nullable NativePointerObject node) {
        long handle = Args.addressOf(owner);
        args.keeping((name, span, written) -> mirror(args, handle, span, written));
        if (node != null) {
            args.finish(() -> {
                Lifetimes.withGraph(args.call, new CUgraph(handle));
                synchronized (Graphs.class) {
                    GRAPH_OF.put(Args.addressOf(node), handle);
                }
            });
        }
    }

    /** Prepares a call that changes a node. */
    public static void change(Args args, NativePointerObject node) {
        args.keeping((name, span, written) -> {
            Long graph;
            synchronized (Graphs.class) {
                graph = GRAPH_OF.get(Args.addressOf(node));
            }
            if (graph == null) {
                throw args.call.refuse(
                        name + " is a Java array, which a captured or cloned node cannot take. Use a direct buffer.");
            }
            return mirror(args, graph, span, written);
        });
    }

    /** Prepares a call after which one graph or executable has the nodes of another. */
    public static void share(Args args, NativePointerObject from, NativePointerObject to) {
        args.finish(() -> mirrorsOf(Args.addressOf(from)).forEach(mirror -> note(Args.addressOf(to), mirror)));
    }

    /** Forgets what is about to be destroyed. Afterwards, another thread may have been given the same handle. */
    public static synchronized void forget(NativePointerObject owner) {
        MIRRORS.remove(Args.addressOf(owner));
        GRAPH_OF.values().removeIf(graph -> graph == Args.addressOf(owner));
    }

    public static int launch(long executable, long stream) {
        List<Mirror> mirrors = mirrorsOf(executable);
        if (mirrors.isEmpty()) {
            return CU.ncuGraphLaunch(executable, stream);
        }
        // Earlier work of the stream may be a host function that fills the arrays.
        int status = CU.ncuStreamSynchronize(stream);
        mirrors.forEach(Mirror::fill);
        RUNNING.addAll(mirrors);
        try {
            status = status != 0 ? status : CU.ncuGraphLaunch(executable, stream);
            status = status != 0 ? status : CU.ncuStreamSynchronize(stream);
            mirrors.forEach(Mirror::bringBack);
            return status;
        } finally {
            mirrors.forEach(RUNNING::remove);
        }
    }

    /** Returns the C function for a host function. In a graph it sees what has been copied, and can change what will be. */
    public static long hostFunction(Args args, boolean once, Runnable function) {
        return args.callback("CUhostFn", once, true, frame -> {
            List<Mirror> mirrors = once ? List.of() : RUNNING;
            mirrors.forEach(Mirror::bringBack);
            function.run();
            mirrors.stream().filter(mirror -> !mirror.written).forEach(Mirror::fill);
            return 0;
        });
    }

    /** An array has one mirror for all graphs, so that no stale one is brought back over another. */
    static synchronized long mirror(Args args, long owner, Span span, boolean written) {
        Mirror mirror = MIRRORS.values().stream()
                .flatMap(Set::stream)
                .filter(it -> it.whole.array() == span.array())
                .findAny()
                .orElseGet(() -> new Mirror(span.array()));
        if (written) {
            mirror.written = true;
        }
        note(owner, mirror);
        args.call.keep(mirror.memory);
        return mirror.memory.address() + span.offset();
    }

    private static synchronized void note(long owner, Mirror mirror) {
        MIRRORS.computeIfAbsent(owner, key -> new HashSet<>()).add(mirror);
    }

    private static synchronized List<Mirror> mirrorsOf(long owner) {
        return List.copyOf(MIRRORS.getOrDefault(owner, Set.of()));
    }
}
