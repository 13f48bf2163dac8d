package org.ferrule.cuda.cudnn;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.cudnn.CUDNN.*;
import static org.ferrule.cuda.cudnn.Graphs.setEnum;
import static org.ferrule.cuda.cudnn.Graphs.setLongs;
import static org.ferrule.cuda.cudnn.cudnnBackendAttributeName_t.*;
import static org.ferrule.cuda.cudnn.cudnnBackendAttributeType_t.*;
import static org.ferrule.cuda.cudnn.cudnnBackendDescriptorType_t.*;
import static org.ferrule.cuda.cudnn.cudnnConvolutionMode_t.CUDNN_CROSS_CORRELATION;
import static org.ferrule.cuda.cudnn.cudnnDataType_t.CUDNN_DATA_DOUBLE;
import static org.ferrule.cuda.cudnn.cudnnDataType_t.CUDNN_DATA_FLOAT;
import static org.ferrule.cuda.cudnn.cudnnSoftmaxAlgorithm_t.CUDNN_SOFTMAX_ACCURATE;
import static org.ferrule.cuda.cudnn.cudnnSoftmaxMode_t.CUDNN_SOFTMAX_MODE_INSTANCE;
import static org.ferrule.cuda.cudnn.cudnnTensorFormat_t.CUDNN_TENSOR_NCHW;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Random;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.Libraries;
import org.ferrule.cuda.Reals;
import org.ferrule.error.DriverException;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class NetworkTest {
    // A batch of images with C channels, and K filters of 3 by 3. The padding keeps the images' size.
    private static final int N = 2;
    private static final int C = 4;
    private static final int K = 8;
    private static final int H = 7;
    private static final int W = 6;
    private static final int TAPS = 9;

    @OnEveryDevice(CUDA)
    void aConvolutionAndItsGradientsAgreeWithPlainJava(Device device) {
        Libraries.assumeInstalled(CUDNN::cudnnGetVersion);
        Random random = new Random(5);
        float[] x = smallWholeNumbers(random, N * C * H * W);
        float[] w = smallWholeNumbers(random, K * C * TAPS);
        float[] dy = smallWholeNumbers(random, N * K * H * W);
        float[] y = new float[dy.length];
        float[] dx = new float[x.length];
        float[] dw = new float[w.length];
        for (int out = 0; out < y.length; out++) {
            for (int tap = 0; tap < C * TAPS; tap++) {
                int row = out / W % H + tap % TAPS / 3 - 1;
                int column = out % W + tap % 3 - 1;
                if (row >= 0 && row < H && column >= 0 && column < W) {
                    int in = ((out / (K * H * W) * C + tap / TAPS) * H + row) * W + column;
                    int weight = out / (H * W) % K * C * TAPS + tap;
                    y[out] += x[in] * w[weight];
                    dx[in] += dy[out] * w[weight];
                    dw[weight] += dy[out] * x[in];
                }
            }
        }

        try (Graphs graphs = new Graphs(device)) {
            cudnnBackendDescriptor_t[] parts = {
                graphs.tensor(1, N, C, H, W),
                graphs.tensor(2, K, C, 3, 3),
                graphs.tensor(3, N, K, H, W),
                convolution(graphs)
            };
            DeviceArray<float[]> result = device.allocate(float[].class, y.length);
            graphs.run(
                    operation(
                            graphs,
                            CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                            parts,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA),
                    device.upload(x),
                    device.upload(w),
                    result);
            assertArrayEquals(y, result.download(), 0.1f);

            result = device.allocate(float[].class, x.length);
            graphs.run(
                    operation(
                            graphs,
                            CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                            parts,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA),
                    result,
                    device.upload(w),
                    device.upload(dy));
            assertArrayEquals(dx, result.download(), 0.1f);

            result = device.allocate(float[].class, w.length);
            graphs.run(
                    operation(
                            graphs,
                            CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                            parts,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
                            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA),
                    device.upload(x),
                    result,
                    device.upload(dy));
            assertArrayEquals(dw, result.download(), 0.1f);
        }
    }

    @OnEveryDevice(CUDA)
    void aScalingFactorHasTheTypeOfItsTensor(Device device) {
        Libraries.assumeInstalled(CUDNN::cudnnGetVersion);
        try (Graphs graphs = new Graphs(device)) {
            Reals.of(device).forEach(reals -> checkSoftmax(reals, graphs.handle));
        }
    }

    /** Descriptors need no GPU. */
    @Test
    void anAttributeIsCheckedAndAFailureHasCudnnsReason() {
        Libraries.assumeInstalled(CUDNN::cudnnGetVersion);
        cudnnBackendDescriptor_t tensor = cudnnBackendCreateDescriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
        assertRefused(
                () -> cudnnBackendSetAttribute(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, new int[4]),
                "arrayOfElements has 16 bytes, but the call needs 32");
        assertRefused(
                () -> cudnnBackendSetAttribute(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, 999, 1, new long[1]),
                "attribute type 999");
        assertFails(DriverException.class, () -> cudnnBackendFinalize(tensor), "CUDNN_STATUS_BAD_PARAM", "nbDims");
        cudnnBackendDestroyDescriptor(tensor);
    }

    private static <A> void checkSoftmax(Reals<A> reals, cudnnHandle_t handle) {
        cudnnTensorDescriptor_t tensor = cudnnCreateTensorDescriptor();
        int type = reals.type() == float[].class ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
        cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, type, 1, 2, 1, 1);
        CUdeviceptr x = CUdeviceptr.of(reals.upload(0, Math.log(3)));
        DeviceArray<A> y = reals.upload(1, 1);
        cudnnSoftmaxForward(
                handle,
                CUDNN_SOFTMAX_ACCURATE,
                CUDNN_SOFTMAX_MODE_INSTANCE,
                8,
                tensor,
                x,
                10,
                tensor,
                CUdeviceptr.of(y));
        reals.device().queue().finish();
        reals.assertHolds(new double[] {12, 16}, y);
        cudnnDestroyTensorDescriptor(tensor);
    }

    private static cudnnBackendDescriptor_t convolution(Graphs graphs) {
        return graphs.describe(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, it -> {
            setEnum(it, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
            setEnum(it, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION);
            setLongs(it, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2);
            setLongs(it, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, 1, 1);
            setLongs(it, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, 1, 1);
            setLongs(it, CUDNN_ATTR_CONVOLUTION_DILATIONS, 1, 1);
            setLongs(it, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, 1, 1);
        });
    }

    /** The attributes are those for each of the parts, and then those for alpha and beta. */
    private static cudnnBackendDescriptor_t operation(
            Graphs graphs, int type, cudnnBackendDescriptor_t[] parts, int... attributes) {
        return graphs.describe(type, it -> {
            for (int i = 0; i < parts.length; i++) {
                cudnnBackendSetAttribute(it, attributes[i], parts[i]);
            }
            cudnnBackendSetAttribute(it, attributes[parts.length], CUDNN_TYPE_FLOAT, 1, new float[] {1});
            cudnnBackendSetAttribute(it, attributes[parts.length + 1], CUDNN_TYPE_FLOAT, 1, new float[] {0});
        });
    }

    /** Tensor cores round their inputs, but not these. */
    private static float[] smallWholeNumbers(Random random, int count) {
        return Reals.floats(random.ints(count, -3, 4).asDoubleStream().toArray());
    }
}
