package org.ferrule.internal.maths;

import static org.ferrule.cuda.runtime.cudaDataType.*;

import org.ferrule.BFloat16;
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

/** Converts between Java's numbers and those that a {@link cudaDataType} describes. Each {@code write} returns an address. */
public final class Numbers {
    private Numbers() {}

    public static Class<?> arrayType(int type) {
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

    public static long bytes(int type, long count) {
        return Layouts.ofArray(arrayType(type), Backend.CUDA).bytes(count);
    }

    public static long write(Call call, Float2 value) {
        long address = call.value(value.x());
        call.putFloat(address + Float.BYTES, value.y());
        return address;
    }

    public static long write(Call call, Double2 value) {
        long address = call.out(2L * Double.BYTES);
        call.putLong(address, Double.doubleToRawLongBits(value.x()));
        call.putLong(address + Double.BYTES, Double.doubleToRawLongBits(value.y()));
        return address;
    }

    public static long write(Call call, String name, int type, double value) {
        return write(call, name, type, new Double2(value, 0));
    }

    /** Rounds to the type, but refuses to lose an imaginary part or an integer's fraction. */
    public static long write(Call call, String name, int type, Double2 value) {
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
            case CUDA_R_16BF -> call.value(BFloat16.of((float) real));
            default -> throw unknown(type);
        };
    }

    public static Float2 readFloat2(Call call, long address) {
        return new Float2(call.getFloat(address), call.getFloat(address + Float.BYTES));
    }

    public static Double2 readDouble2(Call call, long address) {
        return new Double2(call.getDouble(address), call.getDouble(address + Double.BYTES));
    }

    /** The memory was zero, so a real number has no imaginary part. */
    public static Double2 read(Call call, long address, int type) {
        return switch (type) {
            case CUDA_R_16F -> new Double2(Half.toFloat((short) call.getInt(address)), 0);
            case CUDA_R_16BF -> new Double2(BFloat16.toFloat((short) call.getInt(address)), 0);
            case CUDA_R_32F, CUDA_C_32F -> new Double2(call.getFloat(address), call.getFloat(address + Float.BYTES));
            case CUDA_R_64F, CUDA_C_64F -> readDouble2(call, address);
            default -> throw unknown(type);
        };
    }

    private static IllegalArgumentException unknown(int type) {
        return new IllegalArgumentException("The library takes no " + cudaDataType.stringFor(type) + " here.");
    }
}
