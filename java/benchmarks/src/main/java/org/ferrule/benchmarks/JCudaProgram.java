package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

final class JCudaProgram implements OldProgram {
    private final CUstream stream = new CUstream();
    private final CUfunction kernel = new CUfunction();
    private final CUdeviceptr buffer = new CUdeviceptr();
    private final CUdeviceptr x = new CUdeviceptr();
    private final CUdeviceptr y = new CUdeviceptr();

    JCudaProgram(Baseline.Handles handles) {
        at(handles.queue(), stream, NativePointerObject.class);
        at(handles.kernel(), kernel, NativePointerObject.class);
        at(handles.buffer(), buffer, NativePointerObject.class);
        at(handles.x(), x, NativePointerObject.class);
        at(handles.y(), y, NativePointerObject.class);
        JCudaDriver.setExceptionsEnabled(true);
        JCudaDriver.cuCtxSetCurrent(at(handles.context(), new CUcontext(), NativePointerObject.class));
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
}
