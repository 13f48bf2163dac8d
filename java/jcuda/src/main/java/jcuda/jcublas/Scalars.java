package jcuda.jcublas;

import static jcuda.cudaDataType.*;
import static jcuda.jcublas.cublasComputeType.*;
import static org.ferrule.cuda.CUpointer_attribute.CU_POINTER_ATTRIBUTE_IS_MANAGED;
import static org.ferrule.cuda.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;

import jcuda.Pointer;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUmemorytype;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.internal.jcuda.Args;

/** The numbers that cuBLAS takes by their address, and the types that it computes in. */
final class Scalars {
    private Scalars() {}

    /** Refuses a pointer that is not on the side where the handle's pointer mode has cuBLAS look for it. */
    static long pass(Args args, cublasHandle handle, String name, Pointer scalar, long bytes, boolean written) {
        long mode = args.size(answer -> CUBLAS.ncublasGetPointerMode_v2(Args.addressOf(handle), answer));
        if (mode == cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE) {
            return args.address(name, scalar);
        } else if (args.target(args.require(name, scalar)) == null && !isOnHost(args, args.address(name, scalar))) {
            throw args.call.refuse(
                    name + " is not on the host. For the device's memory, set CUBLAS_POINTER_MODE_DEVICE.");
        }
        // Behind a void*, only the count is known here.
        return bytes % Integer.BYTES != 0 ? args.small(name, scalar) : args.pointer(name, scalar, bytes, written);
    }

    /** Returns the compute type that a cudaDataType stood for before CUDA 11. Any other value is one already. */
    static int computeType(cublasHandle handle, int type) {
        int plain = switch (type) {
            case CUDA_R_16F -> CUBLAS_COMPUTE_16F;
            case CUDA_R_32F, CUDA_C_32F -> CUBLAS_COMPUTE_32F;
            case CUDA_R_64F, CUDA_C_64F -> CUBLAS_COMPUTE_64F;
            case CUDA_R_32I -> CUBLAS_COMPUTE_32I;
            default -> type;
        };
        int[] mode = {0};
        if (plain != type) {
            JCublas2.cublasGetMathMode(handle, mode);
        }
        // Each pedantic type follows its plain one. The mode's higher bits are flags.
        return (mode[0] & 0xF) == cublasMath.CUBLAS_PEDANTIC_MATH ? plain + 1 : plain;
    }

    /** In C this is inline, in the header. */
    static int cublasMigrateComputeType_new(Args args, cublasHandle handle, int dataType, int[] computeType) {
        int type = computeType(args.require("handle", handle), dataType);
        if (type == dataType) {
            return cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED;
        }
        args.require("computeType", computeType)[0] = type;
        return 0;
    }

    private static boolean isOnHost(Args args, long address) {
        long type = args.size(answer -> CU.ncuPointerGetAttribute(answer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address));
        return address != 0
                && (type != CUmemorytype.CU_MEMORYTYPE_DEVICE
                        || args.size(answer ->
                                        CU.ncuPointerGetAttribute(answer, CU_POINTER_ATTRIBUTE_IS_MANAGED, address))
                                != 0);
    }
}
