package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLCommandQueueInfo.*;
import static org.ferrule.opencl.CLContextInfo.*;
import static org.ferrule.opencl.CLDeviceInfo.*;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

/** Platforms, devices, contexts and queues, and what a platform lacks. */
class PlatformTest {
    @OnEveryDevice(Backend.OPENCL)
    void theListsHaveThisDevice(Device device) {
        try (Cl cl = new Cl(device)) {
            assertTrue(List.of(clGetPlatformIDs()).contains(cl.platform));
            assertTrue(List.of(clGetDeviceIDs(cl.platform, CLDeviceType.CL_DEVICE_TYPE_ALL))
                    .contains(cl.device));
            long other = cl.is("CUDA") ? CLDeviceType.CL_DEVICE_TYPE_CPU : CLDeviceType.CL_DEVICE_TYPE_CUSTOM;
            assertEquals(0, clGetDeviceIDs(cl.platform, other).length);
            assertEquals(
                    device.info().name(),
                    clGetDeviceInfoString(cl.device, CL_DEVICE_NAME).strip());
            assertEquals(3, clGetDeviceInfoLongs(cl.device, CL_DEVICE_MAX_WORK_ITEM_SIZES).length);
            CLPlatform[] spare = new CLPlatform[40];
            assertEquals(clGetPlatformIDs().length, clGetPlatformIDs(spare));
            assertNull(spare[39]);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void namesWithVersionsAreStructsWithBitFields(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            try (HostBuffer answer =
                    HostBuffer.allocate(clGetDeviceInfo(cl.device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, null))) {
                clGetDeviceInfo(cl.device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, answer);
                List<String> versions = new ArrayList<>();
                for (CLNameVersion it : new CLNameVersion.Buffer(answer.asByteBuffer())) {
                    versions.add(it.nameString() + " " + it.version_major() + "." + it.version_minor());
                }
                assertTrue(versions.contains("OpenCL C 1.2"), versions::toString);
            }
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void contextsAndQueuesCountTheirReferences(Device device) {
        try (Cl cl = new Cl(device)) {
            long type = clGetDeviceInfoLong(cl.device, CL_DEVICE_TYPE) & ~CLDeviceType.CL_DEVICE_TYPE_DEFAULT;
            CLContext context =
                    clCreateContextFromType(cl.properties(), Long.lowestOneBit(type), (text, details) -> {});
            assertTrue(Arrays.stream(clGetContextInfoLongs(context, CL_CONTEXT_DEVICES))
                    .anyMatch(it -> it == cl.device.address()));
            clRetainContext(context);
            assertEquals(2, clGetContextInfoInt(context, CL_CONTEXT_REFERENCE_COUNT));
            clReleaseContext(context);
            assertEquals(1, clGetContextInfoInt(context, CL_CONTEXT_REFERENCE_COUNT));
            clReleaseContext(context);

            clRetainCommandQueue(cl.queue);
            assertEquals(2, clGetCommandQueueInfoInt(cl.queue, CL_QUEUE_REFERENCE_COUNT));
            clReleaseCommandQueue(cl.queue);
            assertEquals(1, clGetCommandQueueInfoInt(cl.queue, CL_QUEUE_REFERENCE_COUNT));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aListOfPropertiesNeedsNoEnd(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("2.0");
            long[] properties = {CL_QUEUE_PROPERTIES, CLCommandQueueProperties.CL_QUEUE_PROFILING_ENABLE};
            CLCommandQueue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, properties);
            assertEquals(properties[1], clGetCommandQueueInfoLong(queue, CL_QUEUE_PROPERTIES));
            clReleaseCommandQueue(queue);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aContextCallsItsDestructorAndThenLetsGoOfItsCallback(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            List<String> errors = new CopyOnWriteArrayList<>();
            CLContextCallback callback = (text, details) -> errors.add(text);
            WeakReference<Object> reference = new WeakReference<>(callback);
            CLContext context = clCreateContext(cl.properties(), cl.devices(), callback);
            callback = null;
            CompletableFuture<CLContext> destroyed = new CompletableFuture<>();
            clSetContextDestructorCallback(context, destroyed::complete);
            System.gc();
            assertFalse(destroyed.isDone() || reference.refersTo(null));
            clReleaseContext(context);
            assertEquals(context, destroyed.get(30, TimeUnit.SECONDS));
            assertCollected(reference, "the callback");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aContextsCallbackHearsOfErrors(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.except("PoCL", "never calls it");
            cl.except("Oclgrind", "passes the user data in the wrong place");
            List<String> errors = new CopyOnWriteArrayList<>();
            CLContext context = cl.own(
                    clCreateContext(cl.properties(), cl.devices(), (text, details) -> errors.add(text)),
                    CL::clReleaseContext);
            System.gc();
            assertThrows(DriverException.class, () -> {
                // NVIDIA's driver reports only what goes wrong on the device, as when a buffer gets its memory.
                CLCommandQueue queue = cl.own(clCreateCommandQueue(context, cl.device, 0), CL::clReleaseCommandQueue);
                CLMem huge = cl.own(clCreateBuffer(context, 0, 1L << 40));
                clEnqueueWriteBuffer(queue, huge, true, 0, new int[1]);
            });
            assertBecomes(() -> errors.stream().anyMatch(text -> text.contains("CL_")), "an error is reported");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aDeviceSplitsIntoItsUnits(Device device) {
        try (Cl cl = new Cl(device)) {
            assumeTrue(
                    clGetDeviceInfoInt(cl.device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1,
                    "the device does not split");
            CLDevice[] parts = clCreateSubDevices(
                    cl.device, new long[] {CLDevicePartitionProperty.CL_DEVICE_PARTITION_EQUALLY, 1});
            assertEquals(clGetDeviceInfoInt(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS), parts.length);
            assertEquals(1, clGetDeviceInfoInt(parts[0], CL_DEVICE_MAX_COMPUTE_UNITS));
            clRetainDevice(parts[0]);
            assertEquals(2, clGetDeviceInfoInt(parts[0], CL_DEVICE_REFERENCE_COUNT));
            clReleaseDevice(parts[0]);
            assertEquals(1, clGetDeviceInfoInt(parts[0], CL_DEVICE_REFERENCE_COUNT));
            Arrays.stream(parts).forEach(CL::clReleaseDevice);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aFunctionNewerThanThePlatformIsUnavailable(Device device) {
        try (Cl cl = new Cl(device)) {
            assumeTrue(!cl.hasVersion("3.1"), "the platform has every function");
            CLKernel kernel = cl.kernel("kernel void k(int unused) {}");
            assertFails(
                    UnavailableException.class,
                    () -> clGetKernelSuggestedLocalWorkSize(cl.queue, kernel, null, new long[] {64}),
                    cl.version().substring(0, "OpenCL 1.2".length()),
                    "clGetKernelSuggestedLocalWorkSize came with OpenCL 3.1");
            if (!cl.hasVersion("2.0")) {
                assertFails(
                        UnavailableException.class, () -> nclSVMAlloc(cl.context.address(), 0, 16, 0), "OpenCL 2.0");
            }
            assertFails(
                    UnavailableException.class,
                    () -> clSetCommandQueueProperty(cl.queue, 0, true),
                    "clCreateCommandQueue");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void anExtensionIsLookedUpOnTheHandlesOwnPlatform(Device device) {
        try (Cl cl = new Cl(device)) {
            assertFails(
                    UnavailableException.class,
                    () -> clCreateFromD3D11BufferKHR(cl.context, 0, 0),
                    "lacks cl_khr_d3d11_sharing, which clCreateFromD3D11BufferKHR needs");
            CLMem data = cl.buffer(1, 2, 3, 4);
            CLMem size = cl.buffer(8, 0);
            String name = "clSetContentSizeBufferPoCL";
            assertEquals(cl.is("PoCL"), clGetExtensionFunctionAddressForPlatform(cl.platform, name) != 0);
            if (cl.is("PoCL")) {
                clSetContentSizeBufferPoCL(data, size);
                assertFails(DriverException.class, () -> clSetContentSizeBufferPoCL(data, cl.buffer(8)), "CL_INVALID");
            } else {
                assertFails(
                        UnavailableException.class,
                        () -> clSetContentSizeBufferPoCL(data, size),
                        "cl_pocl_content_size");
            }
            assertEquals(0, clGetExtensionFunctionAddress("clNoSuchFunction"));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void anEarlierRevisionOfAProvisionalExtensionIsNotCalledWithTodaysSignature(Device device) {
        try (Cl cl = new Cl(device)) {
            assumeTrue(cl.is("PoCL 3") || cl.is("PoCL 5"), "only these have an early cl_khr_command_buffer");
            CLCommandBufferKHR commands = clCreateCommandBufferKHR(new CLCommandQueue[] {cl.queue}, null);
            assertEquals(
                    1, clGetCommandBufferInfoKHRInt(commands, CLCommandBufferInfoKHR.CL_COMMAND_BUFFER_NUM_QUEUES_KHR));
            assertFails(
                    UnavailableException.class,
                    () -> clCommandBarrierWithWaitListKHR(commands, null, null),
                    "revision 0.9.5");
            clReleaseCommandBufferKHR(commands);
        }
    }

    /** OpenCL 3.0 lets a device do without these, and says what they then return. */
    @OnEveryDevice(Backend.OPENCL)
    void optionalFeaturesWorkOrAreRefused(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            long resolution = clGetPlatformInfoLong(cl.platform, CLPlatformInfo.CL_PLATFORM_HOST_TIMER_RESOLUTION);
            long[] host = {0};
            if (resolution == 0) {
                assertFails(DriverException.class, () -> clGetHostTimer(cl.device), "CL_INVALID_OPERATION");
                assertFails(
                        DriverException.class,
                        () -> clGetDeviceAndHostTimer(cl.device, null, host),
                        "CL_INVALID_OPERATION");
            } else {
                clGetDeviceAndHostTimer(cl.device, null, host);
                assertTrue(host[0] > 0 && clGetHostTimer(cl.device) >= host[0]);
            }
            assumeTrue(clGetDeviceInfoInt(cl.device, CL_DEVICE_PIPE_SUPPORT) == 0, "the device has pipes");
            assertFails(DriverException.class, () -> clCreatePipe(cl.context, 0, 4, 16, null), "CL_INVALID_OPERATION");
            assertFails(
                    DriverException.class,
                    () -> clGetPipeInfoInt(cl.buffer(1), CLPipeInfo.CL_PIPE_PACKET_SIZE),
                    "CL_INVALID_");
            assertFails(
                    DriverException.class,
                    () -> clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue),
                    "CL_INVALID_");
        }
    }
}
