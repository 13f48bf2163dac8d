package org.ferrule.cuda.cublas;

import static org.ferrule.cuda.cublas.cublasComputeType_t.*;
import static org.ferrule.cuda.runtime.cudaDataType.*;

import org.ferrule.Backend;
import org.ferrule.Byte2;
import org.ferrule.Double2;
import org.ferrule.Float2;
import org.ferrule.Half;
import org.ferrule.Int2;
import org.ferrule.Short2;
import org.ferrule.cuda.runtime.cudaDataType;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.layout.Layouts;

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

    static Class<?> arrayType(int type) {
        return switch (type) {
            case CUDA_R_8I, CUDA_R_8U, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2 -> byte[].class;
            case CUDA_R_16F, CUDA_R_16BF -> short[].class;
            case CUDA_R_32I -> int[].class;
            case CUDA_R_32F -> float[].class;
            case CUDA_R_64F -> double[].class;
            case CUDA_C_8I, CUDA_C_8U -> Byte2[].class;
            case CUDA_C_16F, CUDA_C_16BF -> Short2[].class;
            case CUDA_C_32I -> Int2[].class;
            case CUDA_C_32F -> Float2[].class;
            case CUDA_C_64F -> Double2[].class;
            default -> throw unknown(type);
        };
    }

    static long bytes(int type, long count) {
        return Layouts.ofArray(arrayType(type), Backend.CUDA).bytes(count);
    }

    static long write(Call call, Float2 value) {
        return call.array("scalar", new float[] {value.x(), value.y()}, 2);
    }

    static long write(Call call, Double2 value) {
        return call.array("scalar", new double[] {value.x(), value.y()}, 2);
    }

    static long write(Call call, String name, int type, double value) {
        return write(call, name, type, new Double2(value, 0));
    }

    /** Rounds to the type, but refuses to lose an imaginary part or an integer's fraction. */
    static long write(Call call, String name, int type, Double2 value) {
        double real = value.x();
        if ((value.y() != 0 && type != CUDA_C_32F && type != CUDA_C_64F)
                || (type == CUDA_R_32I && (int) real != real)) {
            throw call.refuse(name + " is " + value + ", which " + cudaDataType.stringFor(type) + " cannot hold.");
        }
        return switch (type) {
            case CUDA_R_16F -> call.value(Half.of((float) real));
            case CUDA_R_32I -> call.value((int) real);
            case CUDA_R_32F, CUDA_C_32F -> write(call, new Float2((float) real, (float) value.y()));
            case CUDA_R_64F, CUDA_C_64F -> write(call, value);
            case CUDA_R_16BF -> call.value(bfloat((float) real));
            default -> throw unknown(type);
        };
    }

    static Float2 readFloat2(Call call, long address) {
        return new Float2(call.getFloat(address), call.getFloat(address + Float.BYTES));
    }

    static Double2 readDouble2(Call call, long address) {
        return new Double2(call.getDouble(address), call.getDouble(address + Double.BYTES));
    }

    /** The memory was zero, so a real number has no imaginary part. */
    static Double2 read(Call call, long address, int type) {
        return switch (type) {
            case CUDA_R_16F -> new Double2(Half.toFloat((short) call.getInt(address)), 0);
            case CUDA_R_16BF -> new Double2(Float.intBitsToFloat(call.getInt(address) << Short.SIZE), 0);
            case CUDA_R_32F, CUDA_C_32F -> new Double2(call.getFloat(address), call.getFloat(address + Float.BYTES));
            case CUDA_R_64F, CUDA_C_64F -> readDouble2(call, address);
            default -> throw unknown(type);
        };
    }

    /** The upper half of a float, rounded to the nearest and then to even. */
    private static int bfloat(float value) {
        int bits = Float.floatToIntBits(value);
        return (bits + 0x7FFF + ((bits >>> Short.SIZE) & 1)) >>> Short.SIZE;
    }

    /** In the wrong mode cuBLAS would read the device's address on the host. The handle's own mode is put back. */
    private static void useMode(Call call, cublasHandle_t handle, int mode) {
        int own = CUBLAS.cublasGetPointerMode(handle);
        if (own != mode) {
            CUBLAS.cublasSetPointerMode(handle, mode);
            call.atEnd(() -> CUBLAS.cublasSetPointerMode(handle, own));
        }
    }

    private static IllegalArgumentException unknown(int type) {
        return new IllegalArgumentException("cuBLAS takes no " + cudaDataType.stringFor(type) + " here.");
    }
}
