package org.ferrule.benchmarks;

import static org.ferrule.benchmarks.OldProgram.at;

import java.util.Collections;
import java.util.SortedMap;
import org.jocl.CL;
import org.jocl.NativePointerObject;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

final class JoclProgram implements OldProgram {
    private final cl_command_queue queue = new cl_command_queue();
    private final cl_kernel kernel = new cl_kernel();
    private final cl_mem buffer = new cl_mem();

    JoclProgram(Baseline.Handles handles) {
        at(handles.queue(), queue, NativePointerObject.class);
        at(handles.kernel(), kernel, NativePointerObject.class);
        at(handles.buffer(), buffer, NativePointerObject.class);
        CL.setExceptionsEnabled(true);
    }

    @Override
    public void call(int count) {
        for (int i = 0; i < count; i++) {
            CL.clSetKernelArg(kernel, 3, Sizeof.cl_int, Pointer.to(new int[] {i % 2}));
        }
    }

    @Override
    public void upload(float[] array) {
        CL.clEnqueueWriteBuffer(queue, buffer, true, 0, 4L * array.length, Pointer.to(array), 0, null, null);
    }

    /** OpenCL has no function that copies within the host. */
    @Override
    public SortedMap<String, Runnable> hostCopies(int bytes) {
        return Collections.emptySortedMap();
    }
}
