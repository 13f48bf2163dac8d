package jcuda.runtime;

import static org.ferrule.cuda.CUdevice_attribute.*;
import static org.ferrule.cuda.runtime.cudaMemLocationType.cudaMemLocationTypeDevice;
import static org.ferrule.cuda.runtime.cudaMemLocationType.cudaMemLocationTypeHost;

import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdevice;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.cuda.runtime.cudaMemLocation;
import org.ferrule.internal.jcuda.Args;

/** What JCuda has in the form of an earlier runtime. */
final class Legacy {
    private Legacy() {}

    /** CUDA 13 has taken these out of the struct. */
    static void complete(cudaDeviceProp about, int index) {
        CUdevice device = CU.cuDeviceGet(index);
        about.clockRate = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device);
        about.computeMode = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
        about.cooperativeMultiDeviceLaunch =
                CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH, device);
        about.deviceOverlap = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, device);
        about.kernelExecTimeoutEnabled = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, device);
        about.maxTexture1DLinear = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, device);
        about.memoryClockRate = CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, device);
        about.singleToDoublePrecisionPerfRatio =
                CU.cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, device);
    }

    static void complete(cudaPointerAttributes about) {
        boolean managed = about.type == cudaMemoryType.cudaMemoryTypeManaged;
        about.isManaged = managed ? 1 : 0;
        about.memoryType = managed ? cudaMemoryType.cudaMemoryTypeDevice : about.type;
    }

    /** Returns the address of the location that a device's number stood for. */
    static long location(Args args, int device) {
        long struct = args.call.out(cudaMemLocation.SIZEOF);
        boolean isHost = device == JCuda.cudaCpuDeviceId;
        cudaMemLocation.ntype(struct, isHost ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice);
        cudaMemLocation.nid(struct, isHost ? 0 : device);
        return struct;
    }

    static cudaChannelFormatDesc cudaCreateChannelDesc(Args args, int x, int y, int z, int w, int kind) {
        long struct = args.call.out(org.ferrule.cuda.runtime.cudaChannelFormatDesc.SIZEOF);
        CUDART.ncudaCreateChannelDesc(x, y, z, w, kind, struct);
        cudaChannelFormatDesc format = new cudaChannelFormatDesc();
        format.read(args, struct);
        return format;
    }
}
