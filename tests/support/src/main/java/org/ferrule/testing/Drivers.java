package org.ferrule.testing;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLDevice;
import org.ferrule.opencl.CLDeviceFpConfig;
import org.ferrule.opencl.CLDeviceInfo;

/** What tests need to know about a device's driver. */
public final class Drivers {
    private Drivers() {}

    public static boolean isPocl(Device device) {
        return device.info().driver().contains("PoCL");
    }

    public static boolean isMesa(Device device) {
        return device.info().vendor().contains("Mesa");
    }

    /** An OpenCL device says that it has no clock by giving it a resolution of 0. */
    public static boolean hasClock(Device device) {
        return device.info().backend() == Backend.CUDA
                || ask(device, CLDeviceInfo.CL_DEVICE_PROFILING_TIMER_RESOLUTION) != 0;
    }

    /** Returns whether the device says that it may take subnormal floats for zero. */
    public static boolean flushesSubnormals(Device device) {
        return device.info().backend() == Backend.OPENCL
                && (ask(device, CLDeviceInfo.CL_DEVICE_SINGLE_FP_CONFIG) & CLDeviceFpConfig.CL_FP_DENORM) == 0;
    }

    /** Returns a number from {@code clGetDeviceInfo}. */
    public static long ask(Device device, int name) {
        return CL.clGetDeviceInfoLong(CLDevice.of(device), name);
    }
}
