package jcuda.runtime;

import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;

import java.nio.Buffer;
import jcuda.Pointer;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.internal.cuda.Lifetimes;
import org.ferrule.internal.dropin.Span;
import org.ferrule.internal.jcuda.Args;

/**
 * Copies between a Java array and other memory of the host. CUDA would need a native copy of each array for that, so
 * they are made here instead, once the stream's earlier work is done.
 */
final class HostCopies {
    private HostCopies() {}

    /** Returns false, and does nothing, if the copy is of another kind or the stream cannot be waited for. */
    static boolean copy(Args args, Pointer dst, Pointer src, long count, int kind, long stream) {
        if (kind != cudaMemcpyHostToHost && kind != cudaMemcpyDefault) {
            return false;
        }
        Span from = args.wholeElements("src", src, count);
        Span to = args.wholeElements("dst", dst, count);
        if (from != null && to != null && await(stream)) {
            from.copyTo(to);
        } else if (from != null && args.target(dst) instanceof Buffer && await(stream)) {
            from.copyTo(args.pointer("dst", dst, count, true));
        } else if (to != null && args.target(src) instanceof Buffer && await(stream)) {
            to.copyFrom(args.pointer("src", src, count, false));
        } else {
            return false;
        }
        return true;
    }

    private static boolean await(long stream) {
        return !Lifetimes.isCapturing(new CUstream(stream)) && CUDART.ncudaStreamSynchronize(stream) == 0;
    }
}
