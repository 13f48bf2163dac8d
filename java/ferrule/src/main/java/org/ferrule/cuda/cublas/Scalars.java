package org.ferrule.cuda.cublas;

import static org.ferrule.cuda.cublas.cublasComputeType_t.*;
import static org.ferrule.cuda.runtime.cudaDataType.*;

import org.ferrule.internal.call.Call;

/** The numbers that cuBLAS takes by their address: where they are, and what type they have. */
final class Scalars {
    private Scalars() {}

    static void onHost(Call call, cublasHandle_t handle) {
        useMode(call, handle, cublasPointerMode_t.CUBLAS_POINTER_MODE_HOST);
    }

    static void onDevice(Call call, cublasHandle_t handle) {
        useMode(call, handle, cublasPointerMode_t.CUBLAS_POINTER_MODE_DEVICE);
    }

    /** Returns the type of a product's alpha and beta. */
    static int ofProduct(int computeType, int resultType) {
        boolean complex = resultType == CUDA_C_32F || resultType == CUDA_C_64F;
        return switch (computeType) {
            case CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_16F_PEDANTIC -> CUDA_R_16F;
            case CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC -> CUDA_R_32I;
            case CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT ->
                complex ? CUDA_C_64F : CUDA_R_64F;
            default -> complex ? CUDA_C_32F : CUDA_R_32F;
        };
    }

    /** In the wrong mode cuBLAS would read the device's address on the host. The handle's own mode is put back. */
    private static void useMode(Call call, cublasHandle_t handle, int mode) {
        int own = CUBLAS.cublasGetPointerMode(handle);
        if (own != mode) {
            CUBLAS.cublasSetPointerMode(handle, mode);
            call.atEnd(() -> CUBLAS.cublasSetPointerMode(handle, own));
        }
    }
}
