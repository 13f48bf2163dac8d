package org.ferrule.dropin.jocl;

import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_INVALID_BUFFER_SIZE;
import static org.jocl.CL.CL_INVALID_VALUE;
import static org.jocl.CL.CL_MEM_READ_ONLY;
import static org.jocl.CL.CL_MEM_USE_HOST_PTR;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;
import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROPERTIES;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clEnqueueMarkerWithWaitList;
import static org.jocl.CL.clGetCommandQueueInfo;
import static org.jocl.CL.clGetGLContextInfoAPPLE;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clReleaseEvent;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSetEventCallback;
import static org.jocl.CL.clSetMemObjectDestructorCallback;
import static org.jocl.CL.clSetUserEventStatus;
import static org.jocl.CL.stringFor_cl_mem_flags;
import static org.jocl.CL.stringFor_errorCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Removals;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.jocl.cl_queue_properties;
import org.junit.jupiter.api.Test;

/** How JOCL reports failures, and what its handles, names and callbacks are like. */
class JoclConventionTest {
    public static void main(String[] args) {
        System.out.println(clGetPlatformIDs(0, null, null));
    }

    @Test
    void exceptionsAreOffAtFirst() throws Exception {
        assertEquals(String.valueOf(CL_INVALID_VALUE), Jvm.running(getClass()).output());
    }

    @OnEveryDevice(OPENCL)
    void aCreatorFillsItsCodeAndThenReturnsNullOrThrows(Device device) {
        try (Setup cl = new Setup(device)) {
            int[] code = {0};
            CLException thrown = assertThrows(CLException.class, () -> clCreateBuffer(cl.context, 0, 0, null, code));
            assertEquals("CL_INVALID_BUFFER_SIZE", thrown.getMessage());
            assertEquals(code[0], thrown.getStatus());
            assertContains(thrown.getCause().getMessage(), "clCreateBuffer");

            CL.setExceptionsEnabled(false);
            code[0] = 0;
            assertNull(clCreateBuffer(cl.context, 0, 0, null, code));
            assertEquals(CL_INVALID_BUFFER_SIZE, code[0]);
        }
    }

    @OnEveryDevice(OPENCL)
    void aFailedBuildHasItsLog(Device device) {
        try (Setup cl = new Setup(device)) {
            String message = assertThrows(CLException.class, () -> cl.kernel("kernel void k() { nonsense; }", "k"))
                    .getMessage();
            assertTrue(message.startsWith("CL_BUILD_PROGRAM_FAILURE\nBuild log for device 0:\n"), message);
            assertContains(message, "nonsense");
        }
    }

    @OnEveryDevice(OPENCL)
    void handlesAreFilledInPlaceAndKeepTheirValue(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_event event = new cl_event();
            clEnqueueMarkerWithWaitList(cl.queue, 0, null, event);
            long value = event.getNativePointer();
            clReleaseEvent(event);
            assertNotEquals(0, value);
            assertEquals(value, event.getNativePointer());

            cl_mem buffer = cl.buffer(1);
            assertEquals("cl_mem[0x" + Long.toHexString(buffer.getNativePointer()) + "]", buffer.toString());
            assertEquals(new cl_mem(), new cl_mem());
            assertNotEquals(new cl_mem(), buffer);
            assertNotEquals((Object) new cl_mem(), new cl_event());
        }
    }

    @Test
    void namesAndSizesAreJocls() {
        assertEquals("CL_OUT_OF_RESOURCES", stringFor_errorCode(CL_OUT_OF_RESOURCES));
        assertEquals("INVALID error code: 77", stringFor_errorCode(77));
        assertEquals(
                "CL_MEM_READ_ONLY CL_MEM_USE_HOST_PTR ",
                stringFor_cl_mem_flags(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR));
        assertEquals(16, Sizeof.cl_float3);
    }

    @OnEveryDevice(OPENCL)
    void propertyListsMayBeNullOrEmpty(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_queue_properties profiling = new cl_queue_properties();
            profiling.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);
            for (cl_queue_properties list : Arrays.asList(null, new cl_queue_properties(), profiling)) {
                cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, list, null);
                long[] bits = {-1};
                clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, Sizeof.cl_long, Pointer.to(bits), null);
                clReleaseCommandQueue(queue);
                assertEquals(profiling.equals(list) ? CL_QUEUE_PROFILING_ENABLE : 0, bits[0]);
            }
        }
    }

    @OnEveryDevice(OPENCL)
    void callbacksGetAnEqualHandleAndTheSameObject(Device device) throws Exception {
        try (Setup cl = new Setup(device)) {
            Object mine = new Object();
            cl_event event = cl.userEvent();
            CompletableFuture<List<Object>> ended = new CompletableFuture<>();
            clSetEventCallback(event, CL_COMPLETE, (it, type, data) -> ended.complete(List.of(it, type, data)), mine);
            clSetUserEventStatus(event, CL_COMPLETE);
            assertEquals(List.of(event, CL_COMPLETE, mine), ended.get());

            cl_program program = cl.source(Setup.ADD);
            CompletableFuture<List<Object>> built = new CompletableFuture<>();
            clBuildProgram(program, 0, null, null, (it, data) -> built.complete(List.of(it, data)), mine);
            assertEquals(List.of(program, mine), built.get());

            cl_mem buffer = clCreateBuffer(cl.context, 0, 4, null, null);
            CompletableFuture<List<Object>> freed = new CompletableFuture<>();
            clSetMemObjectDestructorCallback(buffer, (it, data) -> freed.complete(List.of(it, data)), mine);
            clReleaseMemObject(buffer);
            assertEquals(List.of(buffer, mine), freed.get());
        }
    }

    @OnEveryDevice(OPENCL)
    void aFunctionThatTheDriverLacksIsUnsupported(Device device) {
        assumeTrue(!System.getProperty("os.name").startsWith("Mac"), "macOS has this function");
        try (Setup cl = new Setup(device)) {
            assertFails(
                    UnsupportedOperationException.class,
                    () -> clGetGLContextInfoAPPLE(cl.context, 0, 0, 0, null, null),
                    "clGetGLContextInfoAPPLE");
        }
    }

    @Test
    void onlyWhatKhronosWithdrewIsAlwaysUnsupported() throws Exception {
        assertEquals("[clSetPrintfCallback]", Removals.in(CL.class));
    }

    @Test
    void theFlagThatProgramsReadByReflectionIsSet() throws ReflectiveOperationException {
        Field flag = CL.class.getDeclaredField("nativeLibraryLoaded");
        flag.setAccessible(true);
        assertTrue(flag.getBoolean(null));
    }
}
