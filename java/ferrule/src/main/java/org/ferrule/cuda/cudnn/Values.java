package org.ferrule.cuda.cudnn;

import static org.ferrule.cuda.cudnn.cudnnBackendAttributeType_t.*;
import static org.ferrule.cuda.cudnn.cudnnDataType_t.*;

import java.util.Arrays;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Extents;

/** Works out the types and the sizes of what cuDNN reads from the host's memory. */
final class Values {
    /** The room for the text of an error, in bytes. */
    static final int LONGEST_MESSAGE = 4096;

    private Values() {}

    /** Returns what cuDNN says about this thread's last failure. */
    static String lastError() {
        return CUDNN.cudnnGetLastErrorString().strip();
    }

    /** Returns the address of a scaling factor, which is a double for a tensor of doubles and a float for any other. */
    static long scale(Call call, cudnnTensorDescriptor_t tensor, double factor) {
        return typeOf(tensor) == CUDNN_DATA_DOUBLE ? call.value(factor) : call.value((float) factor);
    }

    static long attributeBytes(int type, long count) {
        int size = switch (type) {
            case CUDNN_TYPE_BOOLEAN, CUDNN_TYPE_CHAR -> Byte.BYTES;
            case CUDNN_TYPE_HANDLE,
                    CUDNN_TYPE_INT64,
                    CUDNN_TYPE_DOUBLE,
                    CUDNN_TYPE_VOID_PTR,
                    CUDNN_TYPE_BACKEND_DESCRIPTOR -> Long.BYTES;
            case CUDNN_TYPE_FRACTION -> cudnnFraction_t.SIZEOF;
            default -> {
                // Each of the other known types is an enum, an int or a float.
                if (type < 0 || type > CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE) {
                    throw unknownSize("attribute type " + type);
                }
                yield Integer.BYTES;
            }
        };
        return Extents.times(count, size);
    }

    static int elementBytes(int dataType) {
        return switch (dataType) {
            case CUDNN_DATA_INT8, CUDNN_DATA_UINT8, CUDNN_DATA_BOOLEAN, CUDNN_DATA_FP8_E4M3, CUDNN_DATA_FP8_E5M2 ->
                Byte.BYTES;
            case CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16 -> Short.BYTES;
            case CUDNN_DATA_FLOAT, CUDNN_DATA_INT32, CUDNN_DATA_UINT32 -> Integer.BYTES;
            case CUDNN_DATA_DOUBLE, CUDNN_DATA_INT64 -> Long.BYTES;
            default -> throw unknownSize(cudnnDataType_t.stringFor(dataType));
        };
    }

    static int typeOf(cudnnTensorDescriptor_t tensor) {
        int[] type = new int[1];
        describe(tensor, type);
        return type[0];
    }

    /** Takes the probabilities of a CTC loss, whose dimensions are the time, the batch and the alphabet. */
    static int batchSize(cudnnTensorDescriptor_t probabilities) {
        return describe(probabilities, new int[1])[1];
    }

    /** Returns the number of labels in a batch of a CTC loss. */
    static long labelCount(cudnnTensorDescriptor_t probabilities, int[] labelLengths) {
        return Arrays.stream(labelLengths)
                .limit(batchSize(probabilities))
                .mapToLong(Extents::checked)
                .sum();
    }

    /** Returns a tensor's dimensions, and puts its type into an array of one. */
    private static int[] describe(cudnnTensorDescriptor_t tensor, int[] type) {
        int[] dimensions = new int[CUDNN.CUDNN_DIM_MAX];
        CUDNN.cudnnGetTensorNdDescriptor(tensor, dimensions.length, type, null, dimensions, new int[dimensions.length]);
        return dimensions;
    }

    private static IllegalArgumentException unknownSize(String what) {
        return new IllegalArgumentException("Ferrule does not know the size of cuDNN's " + what
                + ", so it cannot check this call. Use the function whose name begins with n.");
    }
}
