package org.ferrule.internal.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.TranslatedKernel.Call;
import org.jspecify.annotations.Nullable;

/** Runs the bodies of loops on one device, and keeps their kernels for as long as that device is open. */
public final class Loops {
    /** A body's kernel for one set of captured classes. */
    private record Variant(Relaxed relaxed, int dimensions, Translation translation, Kernel kernel) {}

    private static final class Variants {
        /** Threads that need a new variant of the same body take turns, so that it is compiled once. */
        final Lock lock = new ReentrantLock();

        volatile Variant[] all = new Variant[0];
    }

    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    private final Map<Class<?>, Variants> byBody = new ConcurrentHashMap<>();

    private Loops() {}

    public static Loops of(Device device) {
        return (Loops) ACCESS.translationsOf(device, Loops::new);
    }

    /** Calls the method {@code run} of {@code type}, which {@code body} implements, for each point within {@code counts}. */
    public void run(CommandQueue queue, Relaxed relaxed, Class<?> type, Object body, Grid grid, int... counts) {
        Variants variants = byBody.get(body.getClass());
        if (variants == null) {
            variants = byBody.computeIfAbsent(body.getClass(), it -> new Variants());
        }
        Object[] arguments = {body};
        Variant[] tried = variants.all;
        while (true) {
            for (Variant variant : tried) {
                if (variant.dimensions == counts.length
                        && variant.relaxed.rounding() == relaxed.rounding()
                        && variant.relaxed.checks() == relaxed.checks()) {
                    @Nullable Object[] values = new Object[variant.translation.nodes.size()];
                    if (variant.translation.read(arguments, values) == null) {
                        launch(
                                variant,
                                queue,
                                grid,
                                new Invocation(queue.device(), variant.translation, values, counts));
                        return;
                    }
                }
            }
            tried = extend(variants, tried, queue.device(), relaxed, type, arguments, counts.length);
        }
    }

    private static void launch(Variant variant, CommandQueue queue, Grid grid, Invocation invocation) {
        Call call = invocation.call();
        if (!invocation.mustWait()) {
            ACCESS.launch(variant.kernel, queue, grid, call);
        } else if (ACCESS.launchAndWait(variant.kernel, queue, grid, call)) {
            try {
                invocation.copyBack();
            } finally {
                call.temporary().forEach(DeviceArray::close);
            }
        }
    }

    /** Adds a variant for the body as it is now, unless another thread has added one since {@code tried} was read. */
    private static Variant[] extend(
            Variants variants,
            Variant[] tried,
            Device device,
            Relaxed relaxed,
            Class<?> type,
            Object[] arguments,
            int dimensions) {
        variants.lock.lock();
        try {
            if (variants.all == tried) {
                Class<?> owner = arguments[0].getClass();
                Describer host = new Describer(device.info().backend(), owner, arguments);
                List<String> entry = List.of(host.classes.nameOf(type), "run", "");
                Translation translation =
                        new Translation(device, relaxed, Sources.symbolFor("forEach", 0), entry, dimensions, host);
                Kernel kernel = device.compile(Sources.of(device, owner, List.of(translation)))
                        .kernel(translation.symbol);
                Variant[] more = Arrays.copyOf(tried, tried.length + 1);
                more[tried.length] = new Variant(relaxed, dimensions, translation, kernel);
                variants.all = more;
            }
            return variants.all;
        } finally {
            variants.lock.unlock();
        }
    }
}
