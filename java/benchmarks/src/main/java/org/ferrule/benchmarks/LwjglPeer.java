package org.ferrule.benchmarks;

import java.nio.FloatBuffer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryStack;

final class LwjglPeer extends Peer implements Requests.Requester {
    LwjglPeer(Baseline baseline) {
        super("LWJGL", baseline);
        // Its own choice, libOpenCL.so, comes only with a development package.
        Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
    }

    @Override
    void launch(int count) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer size = stack.pointers(LENGTH);
            for (int i = 0; i < count; i++) {
                check(CL10.clSetKernelArg1i(handles.kernel(), 3, LENGTH - 1 + i % 2));
                check(CL10.clEnqueueNDRangeKernel(handles.queue(), handles.kernel(), 1, null, size, size, null, null));
            }
        }
        check(CL10.clFinish(handles.queue()));
    }

    @Override
    public void request(int count, float[] input, float[] output) {
        long queue = handles.queue();
        long staging = handles.pinned();
        FloatBuffer floats = pinned.asFloatBuffer();
        check(CL10.clSetKernelArg1i(handles.kernel(), 3, LENGTH));
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer size = stack.pointers(LENGTH);
            for (int i = 0; i < count; i++) {
                if (input.length > 0) {
                    floats.put(0, input);
                    check(CL10.nclEnqueueWriteBuffer(queue, handles.x(), 0, 0, 4L * input.length, staging, 0, 0, 0));
                }
                check(CL10.clEnqueueNDRangeKernel(queue, handles.kernel(), 1, null, size, size, null, null));
                check(CL10.nclEnqueueReadBuffer(queue, handles.y(), 1, 0, 4L * output.length, staging, 0, 0, 0));
                floats.get(0, output);
            }
        }
    }

    @Override
    void copyPinned(long bytes, boolean upload) {
        check(
                upload
                        ? CL10.nclEnqueueWriteBuffer(
                                handles.queue(), handles.buffer(), 1, 0, bytes, handles.pinned(), 0, 0, 0)
                        : CL10.nclEnqueueReadBuffer(
                                handles.queue(), handles.buffer(), 1, 0, bytes, handles.pinned(), 0, 0, 0));
    }

    @Override
    void copy(float[] array, boolean upload) {
        check(
                upload
                        ? CL10.clEnqueueWriteBuffer(handles.queue(), handles.buffer(), true, 0, array, null, null)
                        : CL10.clEnqueueReadBuffer(handles.queue(), handles.buffer(), true, 0, array, null, null));
    }
}
