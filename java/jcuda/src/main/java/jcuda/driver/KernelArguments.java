package jcuda.driver;

import java.util.Arrays;
import jcuda.Pointer;
import org.ferrule.internal.cuda.KernelParams;
import org.ferrule.internal.dropin.Frame;
import org.jspecify.annotations.Nullable;

/** The driver reads as many arguments as a kernel has, each as far as its parameter reaches. From CUDA 12.4 it tells. */
final class KernelArguments {
    private KernelArguments() {}

    /** Null is for the driver to judge, since the arguments may be in {@code extra}. */
    static long pass(Frame args, long function, @Nullable Pointer arguments) {
        if (arguments == null) {
            return 0;
        }
        Object[] values = args.pointedTo(arguments);
        // What is known may be of a function that had the same address, so a mismatch asks the driver anew.
        if (args.isOnHeap(arguments) && !suffice(args, values, KernelParams.known(function))) {
            int[] sizes = KernelParams.learn(function);
            if (sizes != null && !suffice(args, values, sizes)) {
                throw args.call.refuse("the kernel's parameters have " + Arrays.toString(sizes) + " bytes, but "
                        + describe(args, values) + ". Each argument is a Pointer.to an array or to a CUdeviceptr.");
            }
        }
        return args.whole("kernelParams", arguments);
    }

    private static boolean suffice(Frame args, @Nullable Object @Nullable [] values, int @Nullable [] sizes) {
        if (sizes == null || (values == null ? 0 : values.length) < sizes.length) {
            return false;
        }
        for (int i = 0; values != null && i < sizes.length; i++) {
            if (sizeOf(args, values[i]) < sizes[i]) {
                return false;
            }
        }
        return true;
    }

    /** An address that was passed in place of a pointer to it has nothing that the host could read. */
    private static long sizeOf(Frame args, @Nullable Object value) {
        long bytes = value == null ? 0 : args.available(value);
        return bytes == Long.MAX_VALUE ? 0 : bytes;
    }

    private static String describe(Frame args, @Nullable Object @Nullable [] values) {
        return values == null
                ? "kernelParams is no pointer to pointers"
                : "the arguments have "
                        + Arrays.stream(values)
                                .map(value -> sizeOf(args, value))
                                .toList();
    }
}
