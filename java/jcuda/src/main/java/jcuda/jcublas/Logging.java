package jcuda.jcublas;

import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.internal.jcuda.Args;
import org.jspecify.annotations.Nullable;

/** The one callback of cuBLAS's log. */
final class Logging {
    private static volatile @Nullable cublasLogCallback current;

    private Logging() {}

    static int cublasSetLoggerCallback(Args args, @Nullable cublasLogCallback callback) {
        args.finish(() -> current = callback);
        return args.statusOf(() -> CUBLAS.cublasSetLoggerCallback(callback == null ? null : callback::call));
    }

    static int cublasGetLoggerCallback(Args args, @Nullable cublasLogCallback[] slot) {
        args.require("userCallback", slot);
        return args.statusOf(() -> slot[0] = CUBLAS.cublasGetLoggerCallback() == 0 ? null : current);
    }
}
