package org.ferrule.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Program;
import org.ferrule.internal.failure.Checks;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.interop.Sequence;
import org.ferrule.internal.interop.TranslatedKernel.Call;
import org.ferrule.internal.jni.NativeTranslator;
import org.ferrule.internal.kernel.Variants.Match;

/** The lambdas of one call of an algorithm, with the program that they are compiled into and the values that they have captured. */
public final class Lambdas {
    /** The algorithms that take lambdas. Each has the method of the lambda that takes the index. */
    public enum Use {
        REDUCE("IntFunction", "apply", "(I)Ljava/lang/Object;"),
        SCAN("IntFunction", "apply", "(I)Ljava/lang/Object;"),
        COUNT("IntPredicate", "test", "(I)Z"),
        SELECT("IntPredicate", "test", "(I)Z"),
        HISTOGRAM("IntUnaryOperator", "applyAsInt", "(I)I");

        private final String type;
        private final String method;
        private final String descriptor;

        Use(String type, String method, String descriptor) {
            this.type = "java/util/function/" + type;
            this.method = method;
            this.descriptor = descriptor;
        }
    }

    /** A device keeps one of these. */
    private static final class Known {
        final Variants<Program> variants = new Variants<>();
    }

    private final Match<Program> match;
    private final Invocation invocation;

    private Lambdas(Device device, Match<Program> match) {
        this.match = match;
        this.invocation = new Invocation(device, match.translation(), match.values(), new int[0]);
    }

    /**
     * Translates and compiles lambdas, unless that has been done before.
     *
     * @param kernels gives the algorithm's own text, which follows that of the lambdas
     * @param arguments the lambda that takes the index, and for a reduction or a scan the identity and the operator
     */
    public static Lambdas of(Device device, Relaxed relaxed, Use use, Supplier<String> kernels, Object... arguments) {
        Variants<Program> variants =
                ObjectAccess.get().kernels().attached(device, Known.class, it -> new Known()).variants;
        Match<Program> match = variants.find(use, relaxed, arguments);
        if (match == null) {
            Class<?> owner = arguments[0].getClass();
            match = variants.findOrAdd(
                    use,
                    relaxed,
                    arguments,
                    () -> Translation.of(
                            Target.of(device),
                            relaxed,
                            "java",
                            List.of(use.type, use.method, use.descriptor),
                            NativeTranslator.LAMBDAS,
                            new Describer(device.info().backend(), owner, arguments)),
                    it -> device.compile(
                            Sources.of(Target.of(device), relaxed, owner, it.text + "\n" + kernels.get())));
        }
        return new Lambdas(device, match);
    }

    public Program program() {
        return match.compiled();
    }

    /** Returns whether the lambdas write to an array. */
    public boolean haveEffects() {
        return match.translation().parameters.stream().anyMatch(Translation.Parameter::isWritten);
    }

    /** Copies the Java arrays that the lambdas use to the device. It may be called once. */
    public Captured capture() {
        Call call = invocation.call();
        List<Object> arguments = new ArrayList<>(List.of(call.arguments()));
        List<DeviceArray<?>> read = new ArrayList<>();
        List<DeviceArray<?>> written = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i) instanceof DeviceArray<?> array) {
                read.add(array);
                if (match.translation().parameters.get(i).isWritten()) {
                    written.add(array);
                }
            }
        }
        arguments.add(Sequence.FAILURE_LOG);
        return new Captured(arguments, Objects.requireNonNull(call.checks()), read, written, call.temporary());
    }

    /** Returns whether the caller expects the algorithm to be over when it returns, because it uses a Java array. */
    public boolean mustWait() {
        return invocation.mustWait();
    }

    /** Brings the Java arrays that the lambdas have written up to date, once the algorithm has ended. */
    public void copyBack() {
        invocation.copyBack();
    }

    /**
     * What the kernels take for the lambdas.
     *
     * @param checks those of the lambdas, and after them that of an index
     * @param temporary the copies of Java arrays, which the caller must close
     */
    public record Captured(
            List<Object> arguments,
            Checks checks,
            List<DeviceArray<?>> read,
            List<DeviceArray<?>> written,
            List<DeviceArray<?>> temporary) {}
}
