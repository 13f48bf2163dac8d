package org.ferrule.cuda.cudnn;

import static org.ferrule.cuda.cudnn.CUDNN.*;
import static org.ferrule.cuda.cudnn.cudnnBackendAttributeName_t.*;
import static org.ferrule.cuda.cudnn.cudnnBackendAttributeType_t.*;
import static org.ferrule.cuda.cudnn.cudnnBackendDescriptorType_t.*;
import static org.ferrule.cuda.cudnn.cudnnBackendHeurMode_t.CUDNN_HEUR_MODE_A;
import static org.ferrule.cuda.cudnn.cudnnBackendHeurMode_t.CUDNN_HEUR_MODE_FALLBACK;
import static org.ferrule.cuda.cudnn.cudnnDataType_t.CUDNN_DATA_FLOAT;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;
import org.ferrule.error.DriverException;

/** The steps by which a program runs one operation through cuDNN's graphs. Closing destroys all that it has made. */
final class Graphs implements AutoCloseable {
    final cudnnHandle_t handle;

    private final Device device;
    private final Deque<cudnnBackendDescriptor_t> made = new ArrayDeque<>();

    Graphs(Device device) {
        this.device = device;
        CU.cuCtxPushCurrent(CUcontext.of(device));
        handle = cudnnCreate();
        cudnnSetStream(handle, CUstream.of(device.queue()));
    }

    static void setLongs(cudnnBackendDescriptor_t descriptor, int name, long... values) {
        cudnnBackendSetAttribute(descriptor, name, CUDNN_TYPE_INT64, values.length, values);
    }

    static void setEnum(cudnnBackendDescriptor_t descriptor, int name, int type, int value) {
        cudnnBackendSetAttribute(descriptor, name, type, 1, new int[] {value});
    }

    cudnnBackendDescriptor_t describe(int type, Consumer<cudnnBackendDescriptor_t> attributes) {
        cudnnBackendDescriptor_t descriptor = create(type);
        attributes.accept(descriptor);
        cudnnBackendFinalize(descriptor);
        return descriptor;
    }

    /** Describes floats without gaps. {@code id} is the place of their array among those of {@link #run}. */
    cudnnBackendDescriptor_t tensor(long id, long n, long c, long h, long w) {
        return describe(CUDNN_BACKEND_TENSOR_DESCRIPTOR, it -> {
            setEnum(it, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
            setLongs(it, CUDNN_ATTR_TENSOR_DIMENSIONS, n, c, h, w);
            setLongs(it, CUDNN_ATTR_TENSOR_STRIDES, c * h * w, h * w, w, 1);
            setLongs(it, CUDNN_ATTR_TENSOR_UNIQUE_ID, id);
            setLongs(it, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 16);
        });
    }

    /** Runs an operation and waits. The IDs of its tensors count from 1. */
    void run(cudnnBackendDescriptor_t operation, DeviceArray<?>... arrays) {
        cudnnBackendDescriptor_t plan = plan(describe(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, it -> {
            cudnnBackendSetAttribute(it, CUDNN_ATTR_OPERATIONGRAPH_OPS, operation);
            cudnnBackendSetAttribute(it, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle);
        }));
        long[] bytes = new long[1];
        cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, bytes);
        CUdeviceptr workspace = CUdeviceptr.of(device.allocate(byte[].class, bytes[0] + 1));
        CUdeviceptr[] pointers = Arrays.stream(arrays).map(CUdeviceptr::of).toArray(CUdeviceptr[]::new);
        cudnnBackendExecute(handle, plan, describe(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, it -> {
            cudnnBackendSetAttribute(it, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, pointers);
            setLongs(
                    it,
                    CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS,
                    LongStream.rangeClosed(1, arrays.length).toArray());
            cudnnBackendSetAttribute(it, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, workspace);
        }));
        device.queue().finish();
    }

    @Override
    public void close() {
        made.forEach(CUDNN::cudnnBackendDestroyDescriptor);
        cudnnDestroy(handle);
        CU.cuCtxPopCurrent();
    }

    /** Returns a plan for the first engine that takes the graph, in the order of cuDNN's heuristics. */
    private cudnnBackendDescriptor_t plan(cudnnBackendDescriptor_t graph) {
        AssertionError none = new AssertionError("No engine takes the graph.");
        for (int mode : new int[] {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
            for (cudnnBackendDescriptor_t engine : engines(graph, mode)) {
                try {
                    return describe(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, it -> {
                        cudnnBackendSetAttribute(it, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle);
                        cudnnBackendSetAttribute(it, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine);
                    });
                } catch (DriverException e) {
                    none.addSuppressed(e);
                }
            }
        }
        throw none;
    }

    private cudnnBackendDescriptor_t[] engines(cudnnBackendDescriptor_t graph, int mode) {
        cudnnBackendDescriptor_t heuristics = describe(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, it -> {
            cudnnBackendSetAttribute(it, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
            setEnum(it, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
        });
        long count = cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS);
        cudnnBackendDescriptor_t[] engines = new cudnnBackendDescriptor_t[(int) count];
        Arrays.setAll(engines, i -> create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR));
        long found = cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, engines);
        return Arrays.copyOf(engines, (int) Math.min(count, found));
    }

    private cudnnBackendDescriptor_t create(int type) {
        made.push(cudnnBackendCreateDescriptor(type));
        return made.element();
    }
}
