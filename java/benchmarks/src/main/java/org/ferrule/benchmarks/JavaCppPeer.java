package org.ferrule.benchmarks;

import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

final class JavaCppPeer extends Peer implements Requests.Requester {
    private static final class Address extends Pointer {
        Address(long handle) {
            address = handle;
        }
    }

    private final CUctx_st context = new CUctx_st(new Address(handles.context()));
    private final CUstream_st stream = new CUstream_st(new Address(handles.queue()));
    private final CUfunc_st kernel = new CUfunc_st(new Address(handles.kernel()));
    private final FloatPointer staging = new FloatPointer(new Address(handles.pinned()));
    private final FloatPointer factor = new FloatPointer(new float[] {2});
    private final LongPointer x = new LongPointer(new long[] {handles.x()});
    private final LongPointer y = new LongPointer(new long[] {handles.y()});
    private final IntPointer n = new IntPointer(1);
    private final PointerPointer<Pointer> arguments = new PointerPointer<>(factor, x, y, n);

    JavaCppPeer(Baseline baseline) {
        super("JavaCPP", baseline);
    }

    @Override
    void launch(int count) {
        check(cudart.cuCtxSetCurrent(context));
        for (int i = 0; i < count; i++) {
            n.put(LENGTH - 1 + i % 2);
            check(cudart.cuLaunchKernel(kernel, 1, 1, 1, LENGTH, 1, 1, 0, stream, arguments, null));
        }
        check(cudart.cuStreamSynchronize(stream));
    }

    @Override
    public void request(int count, float[] input, float[] output) {
        check(cudart.cuCtxSetCurrent(context));
        n.put(LENGTH);
        for (int i = 0; i < count; i++) {
            if (input.length > 0) {
                staging.put(input);
                check(cudart.cuMemcpyHtoDAsync(handles.x(), staging, 4L * input.length, stream));
            }
            check(cudart.cuLaunchKernel(kernel, 1, 1, 1, LENGTH, 1, 1, 0, stream, arguments, null));
            check(cudart.cuMemcpyDtoHAsync(staging, handles.y(), 4L * output.length, stream));
            check(cudart.cuStreamSynchronize(stream));
            staging.get(output);
        }
    }

    @Override
    void copyPinned(long bytes, boolean upload) {
        check(
                upload
                        ? cudart.cuMemcpyHtoD(handles.buffer(), staging, bytes)
                        : cudart.cuMemcpyDtoH(staging, handles.buffer(), bytes));
    }

    /** Its functions take no array, so this is its own bulk copy and pinned memory. */
    @Override
    void copy(float[] array, boolean upload) {
        if (upload) {
            staging.put(array);
        }
        copyPinned(4L * array.length, upload);
        if (!upload) {
            staging.get(array);
        }
    }
}
