package jcuda.runtime;

import static jcuda.runtime.cudaMemcpyKind.*;

import jcuda.Pointer;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.jcuda.Args;
import org.ferrule.internal.jcuda.Streams;
import org.jspecify.annotations.Nullable;

/** Copies. Those between a large Java array and a device go through the transfer engine. */
final class Copies {
    private Copies() {}

    static int cudaMemcpy(Args args, Pointer dst, Pointer src, long count, int kind) {
        return HostCopies.copy(args, dst, src, count, kind, 0) || transfer(args, dst, src, count, kind, 0)
                ? 0
                : CUDART.ncudaMemcpy(
                        args.pointer("dst", dst, count, true), args.pointer("src", src, count, false), count, kind);
    }

    static int cudaMemcpyAsync(
            Args args, Pointer dst, Pointer src, long count, int kind, @Nullable cudaStream_t stream) {
        Streams.enqueue(args, stream);
        // A small copy from an array must not wait for the stream, as one on the host would.
        boolean copied = count >= Args.LARGE && HostCopies.copy(args, dst, src, count, kind, Streams.of(stream));
        return copied || transfer(args, dst, src, count, kind, Streams.of(stream))
                ? 0
                : CUDART.ncudaMemcpyAsync(
                        args.pointer("dst", dst, count, true),
                        args.pointer("src", src, count, false),
                        count,
                        kind,
                        Streams.of(stream));
    }

    /** Refuses a box that reaches beyond an array or a buffer. Its width counts elements if a CUDA array takes part. */
    static void check(Args args, cudaMemcpy3DParms copy) {
        cudaExtent box = args.require("p", copy).extent;
        long array = Math.max(Args.addressOf(copy.srcArray), Args.addressOf(copy.dstArray));
        cudaChannelFormatDesc format = new cudaChannelFormatDesc(Byte.SIZE, 0, 0, 0, 0);
        if (array != 0) {
            JCuda.cudaGetChannelDesc(format, Args.constant(new cudaArray(), array));
        }
        if (box != null) {
            long width = Extents.times(box.width, (format.x + format.y + format.z + format.w) / Byte.SIZE);
            checkSide(args, "srcPtr", copy.srcPtr, copy.srcPos, width, box);
            checkSide(args, "dstPtr", copy.dstPtr, copy.dstPos, width, box);
        }
    }

    private static void checkSide(
            Args args,
            String name,
            @Nullable cudaPitchedPtr side,
            @Nullable cudaPos start,
            long width,
            cudaExtent box) {
        if (side != null && side.ptr != null) {
            cudaPos at = start == null ? new cudaPos() : start;
            long slice = Extents.rows(at.x, at.y, width, box.height, side.pitch);
            args.need(name, side.ptr, Extents.slices(slice, at.z, box.depth, Extents.times(side.pitch, side.ysize)));
        }
    }

    private static boolean transfer(Args args, Pointer dst, Pointer src, long count, int kind, long stream) {
        boolean upload = args.isOnHeap(args.need("src", src, count));
        if (upload == args.isOnHeap(args.need("dst", dst, count))
                || (kind != cudaMemcpyDefault && kind != (upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost))) {
            return false;
        }
        return upload
                ? Streams.transfer(args, "src", src, args.address("dst", dst), count, stream, true)
                : Streams.transfer(args, "dst", dst, args.address("src", src), count, stream, false);
    }
}
