package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

final class JCudaPeer extends Peer {
    private final CUcontext context = at(handles.context(), new CUcontext(), NativePointerObject.class);
    private final CUstream stream = at(handles.queue(), new CUstream(), NativePointerObject.class);
    private final CUfunction kernel = at(handles.kernel(), new CUfunction(), NativePointerObject.class);
    private final CUdeviceptr buffer = at(handles.buffer(), new CUdeviceptr(), NativePointerObject.class);
    private final Pointer staging = Pointer.to(pinned);

    JCudaPeer(Baseline baseline) {
        super("JCuda", baseline);
    }

    @Override
    void launch(int count) {
        check(JCudaDriver.cuCtxSetCurrent(context));
        int[] n = {0};
        Pointer arguments = Pointer.to(
                Pointer.to(new float[] {2}),
                Pointer.to(new long[] {handles.x()}),
                Pointer.to(new long[] {handles.y()}),
                Pointer.to(n));
        for (int i = 0; i < count; i++) {
            n[0] = LENGTH - 1 + i % 2;
            check(JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, LENGTH, 1, 1, 0, stream, arguments, null));
        }
        check(JCudaDriver.cuStreamSynchronize(stream));
    }

    @Override
    void copyPinned(long bytes, boolean upload) {
        copy(staging, bytes, upload);
    }

    @Override
    void copy(float[] array, boolean upload) {
        copy(Pointer.to(array), 4L * array.length, upload);
    }

    private void copy(Pointer host, long bytes, boolean upload) {
        check(upload ? JCudaDriver.cuMemcpyHtoD(buffer, host, bytes) : JCudaDriver.cuMemcpyDtoH(host, buffer, bytes));
    }
}
