package jcuda.driver;

import jcuda.Pointer;
import org.ferrule.cuda.CU;
import org.ferrule.internal.jcuda.Args;
import org.ferrule.internal.jcuda.Streams;
import org.jspecify.annotations.Nullable;

/** Copies between the host and a device. Those of a large Java array go through the transfer engine. */
final class Copies {
    private Copies() {}

    static int cuMemcpyHtoD(Args args, CUdeviceptr to, Pointer from, long bytes) {
        long device = args.address("dstDevice", to);
        return Streams.transfer(args, "srcHost", from, device, bytes, 0, true)
                ? 0
                : CU.ncuMemcpyHtoD_v2(device, args.pointer("srcHost", from, bytes, false), bytes);
    }

    static int cuMemcpyDtoH(Args args, Pointer to, CUdeviceptr from, long bytes) {
        long device = args.address("srcDevice", from);
        return Streams.transfer(args, "dstHost", to, device, bytes, 0, false)
                ? 0
                : CU.ncuMemcpyDtoH_v2(args.pointer("dstHost", to, bytes, true), device, bytes);
    }

    static int cuMemcpyHtoDAsync(Args args, CUdeviceptr to, Pointer from, long bytes, @Nullable CUstream stream) {
        long device = args.address("dstDevice", to);
        Streams.enqueue(args, stream);
        return Streams.transfer(args, "srcHost", from, device, bytes, Streams.of(stream), true)
                ? 0
                : CU.ncuMemcpyHtoDAsync_v2(
                        device, args.pointer("srcHost", from, bytes, false), bytes, Streams.of(stream));
    }

    static int cuMemcpyDtoHAsync(Args args, Pointer to, CUdeviceptr from, long bytes, @Nullable CUstream stream) {
        long device = args.address("srcDevice", from);
        Streams.enqueue(args, stream);
        return Streams.transfer(args, "dstHost", to, device, bytes, Streams.of(stream), false)
                ? 0
                : CU.ncuMemcpyDtoHAsync_v2(args.pointer("dstHost", to, bytes, true), device, bytes, Streams.of(stream));
    }
}
