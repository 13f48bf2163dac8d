package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import java.nio.FloatBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

final class JCudaPeer extends Peer implements Requests.Requester {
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
        Pointer arguments = arguments(n);
        for (int i = 0; i < count; i++) {
            n[0] = LENGTH - 1 + i % 2;
            check(JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, LENGTH, 1, 1, 0, stream, arguments, null));
        }
        check(JCudaDriver.cuStreamSynchronize(stream));
    }

    /** Its asynchronous copies take no Java array, so these go through pinned memory. */
    @Override
    public void request(int count, float[] input, float[] output) {
        check(JCudaDriver.cuCtxSetCurrent(context));
        Pointer arguments = arguments(new int[] {LENGTH});
        CUdeviceptr x = at(handles.x(), new CUdeviceptr(), NativePointerObject.class);
        CUdeviceptr y = at(handles.y(), new CUdeviceptr(), NativePointerObject.class);
        FloatBuffer floats = pinned.asFloatBuffer();
        for (int i = 0; i < count; i++) {
            if (input.length > 0) {
                floats.put(0, input);
                check(JCudaDriver.cuMemcpyHtoDAsync(x, staging, 4L * input.length, stream));
            }
            check(JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, LENGTH, 1, 1, 0, stream, arguments, null));
            check(JCudaDriver.cuMemcpyDtoHAsync(staging, y, 4L * output.length, stream));
            check(JCudaDriver.cuStreamSynchronize(stream));
            floats.get(0, output);
        }
    }

    @Override
    void copyPinned(long bytes, boolean upload) {
        copy(staging, bytes, upload);
    }

    @Override
    void copy(float[] array, boolean upload) {
        copy(Pointer.to(array), 4L * array.length, upload);
    }

    private Pointer arguments(int[] n) {
        return Pointer.to(
                Pointer.to(new float[] {2}),
                Pointer.to(new long[] {handles.x()}),
                Pointer.to(new long[] {handles.y()}),
                Pointer.to(n));
    }

    private void copy(Pointer host, long bytes, boolean upload) {
        check(upload ? JCudaDriver.cuMemcpyHtoD(buffer, host, bytes) : JCudaDriver.cuMemcpyDtoH(host, buffer, bytes));
    }
}
