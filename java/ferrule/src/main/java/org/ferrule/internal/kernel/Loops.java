package org.ferrule.internal.kernel;

import java.util.List;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.TranslatedKernel.Call;
import org.ferrule.internal.kernel.Variants.Match;

/** Runs the bodies of loops on one device, and keeps their kernels for as long as that device is open. */
public final class Loops {
    private static final KernelAccess ACCESS = ObjectAccess.get().kernels();

    private final Device device;
    private final Variants<Kernel> variants = new Variants<>();

    private Loops(Device device) {
        this.device = device;
    }

    public static Loops of(Device device) {
        return ACCESS.attached(device, Loops.class, Loops::new);
    }

    /** Calls the method {@code run} of {@code type}, which {@code body} implements, for each point within {@code counts}. */
    public void run(CommandQueue queue, Relaxed relaxed, Class<?> type, Object body, Grid grid, int... counts) {
        Object[] arguments = {body};
        Match<Kernel> match = variants.find(type, relaxed, arguments);
        if (match == null) {
            match = compile(relaxed, type, arguments, counts.length);
        }
        Invocation invocation = new Invocation(device, match.translation(), match.values(), counts);
        Call call = invocation.call();
        if (!invocation.mustWait()) {
            ACCESS.launch(match.compiled(), queue, grid, call);
        } else if (ACCESS.launchAndWait(match.compiled(), queue, grid, call)) {
            try {
                invocation.copyBack();
            } finally {
                call.temporary().forEach(DeviceArray::close);
            }
        }
    }

    private Match<Kernel> compile(Relaxed relaxed, Class<?> type, Object[] arguments, int dimensions) {
        Class<?> owner = arguments[0].getClass();
        return variants.findOrAdd(
                type,
                relaxed,
                arguments,
                () -> {
                    Describer host = new Describer(device.info().backend(), owner, arguments);
                    List<String> entry = List.of(host.classes.nameOf(type), "run", "");
                    return Translation.of(
                            Target.of(device), relaxed, Sources.symbolFor("forEach", 0), entry, dimensions, host);
                },
                it -> ACCESS.kernel(
                        device.compile(Sources.of(Target.of(device), relaxed, owner, it.text)),
                        it.symbol,
                        "forEach at " + it.place));
    }
}
