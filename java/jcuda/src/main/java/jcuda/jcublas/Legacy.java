package jcuda.jcublas;

import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_ALLOC_FAILED;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INTERNAL_ERROR;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.runtime.JCuda;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.dropin.Api;
import org.ferrule.internal.jcuda.Args;
import org.jspecify.annotations.Nullable;

/** What {@link JCublas} needs to run on {@link JCublas2}: a hidden handle, a last error, and its forms of arguments. */
final class Legacy {
    static final Api API = Args.api("cublas", cublasStatus::stringFor, CUBLAS::ncublasGetCudartVersion);

    /** By the ID of their context. Unlike its address, that is never given to a later context. */
    private static final Map<Long, cublasHandle> HANDLES = new HashMap<>();

    private static final ThreadLocal<Integer> LAST_ERROR = ThreadLocal.withInitial(() -> CUBLAS_STATUS_SUCCESS);

    private Legacy() {}

    /** Runs a function with the current context's handle, and reports its status. */
    static int run(ToIntFunction<cublasHandle> function) {
        cublasHandle handle = handle();
        return report(handle == null ? CUBLAS_STATUS_NOT_INITIALIZED : statusOf(() -> function.applyAsInt(handle)));
    }

    /** Runs a function that needs no handle, and reports its status. */
    static int run(IntSupplier function) {
        return report(statusOf(function));
    }

    static synchronized int shutDown() {
        cublasHandle handle = HANDLES.remove(contextId());
        return handle == null ? CUBLAS_STATUS_SUCCESS : run(() -> JCublas2.cublasDestroy(handle));
    }

    static int takeError() {
        int status = LAST_ERROR.get();
        LAST_ERROR.remove();
        return status;
    }

    static int allocate(int count, int elementSize, Pointer pointer) {
        if (count <= 0 || elementSize <= 0) {
            return report(CUBLAS_STATUS_INVALID_VALUE);
        }
        int status = statusOf(() -> JCuda.cudaMalloc(pointer, (long) count * elementSize));
        return report(status == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED);
    }

    static int free(Pointer pointer) {
        int status = statusOf(() -> JCuda.cudaFree(pointer));
        return report(status == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR);
    }

    static Pointer scalar(float value) {
        return Pointer.to(new float[] {value});
    }

    static Pointer scalar(double value) {
        return Pointer.to(new double[] {value});
    }

    static Pointer scalar(cuComplex value) {
        return Pointer.to(new float[] {value.x, value.y});
    }

    static Pointer scalar(cuDoubleComplex value) {
        return Pointer.to(new double[] {value.x, value.y});
    }

    // Each option's letters stand in the order of its constants. Any other letter gives -1, which cuBLAS refuses.

    static int operation(char letter) {
        return "NTC".indexOf(Character.toUpperCase(letter));
    }

    static int fillMode(char letter) {
        return "LU".indexOf(Character.toUpperCase(letter));
    }

    static int diagonal(char letter) {
        return "NU".indexOf(Character.toUpperCase(letter));
    }

    static int side(char letter) {
        return "LR".indexOf(Character.toUpperCase(letter));
    }

    private static synchronized @Nullable cublasHandle handle() {
        cublasHandle handle = HANDLES.get(contextId());
        if (handle != null) {
            return handle;
        }
        // A thread without a context gets the primary one here, which another thread may have made a handle for.
        statusOf(() -> JCuda.cudaFree(new Pointer()));
        return HANDLES.computeIfAbsent(contextId(), id -> {
            cublasHandle made = new cublasHandle();
            return statusOf(() -> JCublas2.cublasCreate(made)) == CUBLAS_STATUS_SUCCESS ? made : null;
        });
    }

    /** Returns the ID of the thread's current context, or 0 if it has none. */
    private static long contextId() {
        try (Args args = new Args(API, "cuCtxGetId")) {
            return args.size(id -> CU.ncuCtxGetId(0, id));
        } catch (UnavailableException e) {
            throw API.missing(e);
        }
    }

    /** Returns a function's status, even if the class that has the function has its own exceptions on. */
    private static int statusOf(IntSupplier function) {
        try {
            return function.getAsInt();
        } catch (CudaException e) {
            if (e.getCause() instanceof DriverException cause) {
                return cause.code();
            }
            throw e;
        }
    }

    private static int report(int status) {
        if (status != CUBLAS_STATUS_SUCCESS) {
            LAST_ERROR.set(status);
        }
        if (API.throwsFor(status)) {
            throw new CudaException(API.nameOf(status));
        }
        return status;
    }
}
