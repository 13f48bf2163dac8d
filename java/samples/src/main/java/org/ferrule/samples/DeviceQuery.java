package org.ferrule.samples;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUdevice_attribute.*;
import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLDeviceInfo.*;

import java.util.Arrays;
import org.ferrule.cuda.CUdevice;
import org.ferrule.error.FerruleException;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLDeviceType;
import org.ferrule.opencl.CLPlatform;
import org.ferrule.opencl.CLPlatformInfo;

/** Lists the devices of CUDA and OpenCL through their C APIs. */
public final class DeviceQuery {
    private DeviceQuery() {}

    public static void main(String[] args) {
        attempt("CUDA", DeviceQuery::cuda);
        attempt("OpenCL", DeviceQuery::openCl);
    }

    private static void cuda() {
        cuInit(0);
        System.out.printf("CUDA %d.%d%n", cuDriverGetVersion() / 1000, cuDriverGetVersion() % 1000 / 10);
        for (int i = 0; i < cuDeviceGetCount(); i++) {
            CUdevice device = cuDeviceGet(i);
            System.out.println("  " + cuDeviceGetName(device));
            int major = cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
            int minor = cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
            show("capability", major + "." + minor);
            show("multiprocessors", cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
            show("memory", (cuDeviceTotalMem(device) >> 20) + " MiB");
            show("threads in a block", cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device));
            show("bus", cuDeviceGetPCIBusId(device));
        }
    }

    private static void openCl() {
        for (CLPlatform platform : clGetPlatformIDs()) {
            System.out.println(clGetPlatformInfoString(platform, CLPlatformInfo.CL_PLATFORM_VERSION));
            for (CLDevice device : clGetDeviceIDs(platform, CLDeviceType.CL_DEVICE_TYPE_ALL)) {
                System.out.println("  " + clGetDeviceInfoString(device, CL_DEVICE_NAME));
                show("type", CLDeviceType.stringFor(clGetDeviceInfoLong(device, CL_DEVICE_TYPE)));
                show("compute units", clGetDeviceInfoInt(device, CL_DEVICE_MAX_COMPUTE_UNITS));
                show("memory", (clGetDeviceInfoLong(device, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20) + " MiB");
                show("work item sizes", Arrays.toString(clGetDeviceInfoLongs(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)));
            }
        }
    }

    private static void attempt(String api, Runnable query) {
        try {
            query.run();
        } catch (FerruleException e) {
            System.out.println("No " + api + ": " + e.getMessage());
        }
    }

    private static void show(String what, Object value) {
        System.out.printf("    %-20s%s%n", what, value);
    }
}
