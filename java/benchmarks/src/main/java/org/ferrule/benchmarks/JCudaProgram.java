package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

final class JCudaProgram implements OldProgram {
    private final CUstream stream = new CUstream();
    private final CUfunction kernel = new CUfunction();
    private final CUdeviceptr buffer = new CUdeviceptr();
    private final CUdeviceptr x = new CUdeviceptr();
    private final CUdeviceptr y = new CUdeviceptr();
    private final Pointer pinned = new Pointer();

    JCudaProgram(Baseline.Handles handles) {
        at(handles.queue(), stream, NativePointerObject.class);
        at(handles.kernel(), kernel, NativePointerObject.class);
        at(handles.buffer(), buffer, NativePointerObject.class);
        at(handles.x(), x, NativePointerObject.class);
        at(handles.y(), y, NativePointerObject.class);
        JCudaDriver.setExceptionsEnabled(true);
        JCudaDriver.cuCtxSetCurrent(at(handles.context(), new CUcontext(), NativePointerObject.class));
        JCuda.setExceptionsEnabled(true);
        JCuda.cudaMallocHost(pinned, MOST_HOST_BYTES);
    }

    @Override
    public void call(int count) {
        for (int i = 0; i < count; i++) {
            Pointer arguments =
                    Pointer.to(Pointer.to(new float[] {2}), Pointer.to(x), Pointer.to(y), Pointer.to(new int[] {
                        Peer.LENGTH - 1 + i % 2
                    }));
            JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, Peer.LENGTH, 1, 1, 0, stream, arguments, null);
        }
        JCudaDriver.cuStreamSynchronize(stream);
    }

    @Override
    public void upload(float[] array) {
        JCudaDriver.cuMemcpyHtoD(buffer, Pointer.to(array), 4L * array.length);
    }

    @Override
    public SortedMap<String, Runnable> hostCopies(int bytes) {
        Pointer source = Pointer.to(new float[bytes / Float.BYTES]);
        Pointer floats = Pointer.to(new float[bytes / Float.BYTES]);
        Pointer ints = Pointer.to(new int[bytes / Integer.BYTES]);
        return new TreeMap<>(Map.of(
                "float[] to float[]", hostCopy(source, floats, bytes),
                "float[] to int[]", hostCopy(source, ints, bytes),
                "float[] to pinned", hostCopy(source, pinned, bytes),
                "pinned to float[]", hostCopy(pinned, floats, bytes)));
    }

    private static Runnable hostCopy(Pointer from, Pointer to, int bytes) {
        return () -> JCuda.cudaMemcpy(to, from, bytes, cudaMemcpyKind.cudaMemcpyHostToHost);
    }
}
