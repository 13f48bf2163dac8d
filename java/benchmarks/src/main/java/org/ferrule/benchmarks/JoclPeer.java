package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import java.nio.FloatBuffer;
import org.jocl.CL;
import org.jocl.NativePointerObject;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

final class JoclPeer extends Peer implements Requests.Requester {
    private final cl_command_queue queue = at(handles.queue(), new cl_command_queue(), NativePointerObject.class);
    private final cl_kernel kernel = at(handles.kernel(), new cl_kernel(), NativePointerObject.class);
    private final cl_mem buffer = at(handles.buffer(), new cl_mem(), NativePointerObject.class);
    private final Pointer staging = Pointer.to(pinned);

    JoclPeer(Baseline baseline) {
        super("JOCL", baseline);
    }

    @Override
    void launch(int count) {
        int[] n = {0};
        Pointer argument = Pointer.to(n);
        long[] size = {LENGTH};
        for (int i = 0; i < count; i++) {
            n[0] = LENGTH - 1 + i % 2;
            check(CL.clSetKernelArg(kernel, 3, Integer.BYTES, argument));
            check(CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, size, size, 0, null, null));
        }
        check(CL.clFinish(queue));
    }

    /** A copy that does not block takes no Java array, so the upload goes through pinned memory. */
    @Override
    public void request(int count, float[] input, float[] output) {
        cl_mem x = at(handles.x(), new cl_mem(), NativePointerObject.class);
        cl_mem y = at(handles.y(), new cl_mem(), NativePointerObject.class);
        FloatBuffer floats = pinned.asFloatBuffer();
        long[] size = {LENGTH};
        check(CL.clSetKernelArg(kernel, 3, Integer.BYTES, Pointer.to(new int[] {LENGTH})));
        for (int i = 0; i < count; i++) {
            if (input.length > 0) {
                floats.put(0, input);
                check(CL.clEnqueueWriteBuffer(queue, x, false, 0, 4L * input.length, staging, 0, null, null));
            }
            check(CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, size, size, 0, null, null));
            check(CL.clEnqueueReadBuffer(queue, y, true, 0, 4L * output.length, staging, 0, null, null));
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

    private void copy(Pointer host, long bytes, boolean upload) {
        check(
                upload
                        ? CL.clEnqueueWriteBuffer(queue, buffer, true, 0, bytes, host, 0, null, null)
                        : CL.clEnqueueReadBuffer(queue, buffer, true, 0, bytes, host, 0, null, null));
    }
}
