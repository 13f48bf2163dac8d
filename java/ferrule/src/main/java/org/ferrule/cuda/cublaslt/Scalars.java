package org.ferrule.cuda.cublaslt;

import static org.ferrule.cuda.cublaslt.cublasLtMatmulDescAttributes_t.*;
import static org.ferrule.cuda.cublaslt.cublasLtMatrixTransformDescAttributes_t.*;
import static org.ferrule.cuda.cublaslt.cublasLtPointerMode_t.*;

import org.ferrule.internal.call.Call;

/**
 * Holds alpha and beta against the descriptor of their operation, which has their type and their pointer mode. Threads may
 * share a descriptor, so a mode that does not fit is refused and not changed.
 */
final class Scalars {
    private Scalars() {}

    static int type(cublasLtMatmulDesc_t operation) {
        return attribute(operation, CUBLASLT_MATMUL_DESC_SCALE_TYPE);
    }

    static int type(cublasLtMatrixTransformDesc_t operation) {
        return attribute(operation, CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE);
    }

    static void onHost(Call call, cublasLtMatmulDesc_t operation) {
        requireHost(call, attribute(operation, CUBLASLT_MATMUL_DESC_POINTER_MODE));
    }

    static void onHost(Call call, cublasLtMatrixTransformDesc_t operation) {
        requireHost(call, attribute(operation, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE));
    }

    static void onDevice(Call call, cublasLtMatmulDesc_t operation) {
        requireDevice(call, attribute(operation, CUBLASLT_MATMUL_DESC_POINTER_MODE));
    }

    static void onDevice(Call call, cublasLtMatrixTransformDesc_t operation) {
        requireDevice(call, attribute(operation, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE));
    }

    private static void requireHost(Call call, int mode) {
        if (mode != CUBLASLT_POINTER_MODE_HOST) {
            throw mismatch(call, "values", mode);
        }
    }

    private static void requireDevice(Call call, int mode) {
        if (mode == CUBLASLT_POINTER_MODE_HOST || mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST) {
            throw mismatch(call, "on the device", mode);
        }
    }

    private static IllegalArgumentException mismatch(Call call, String place, int mode) {
        String advice = mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST
                ? "That mode needs n" + call.function() + "."
                : "Set its pointer mode to match.";
        return call.refuse("alpha and beta are " + place + ", but the descriptor has "
                + cublasLtPointerMode_t.stringFor(mode) + ". " + advice);
    }

    private static int attribute(cublasLtMatmulDesc_t operation, int name) {
        int[] value = new int[1];
        CUBLASLT.cublasLtMatmulDescGetAttribute(operation, name, value);
        return value[0];
    }

    private static int attribute(cublasLtMatrixTransformDesc_t operation, int name) {
        int[] value = new int[1];
        CUBLASLT.cublasLtMatrixTransformDescGetAttribute(operation, name, value);
        return value[0];
    }
}
