package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLEventInfo.*;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceEvent;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.MemoryStack;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

/** What holds for all of the class: the two forms, the checks, and the answers of info queries. */
class CLTest {
    @OnEveryDevice(Backend.OPENCL)
    void theRawFormReturnsTheStatusAndTheCheckedFormThrowsIt(Device device) {
        assertEquals(-58, nclGetEventInfo(0, CL_EVENT_COMMAND_TYPE, 0, 0, 0));
        DriverException failure = assertFails(
                DriverException.class,
                () -> clGetEventInfoInt(new CLEvent(0), CL_EVENT_COMMAND_TYPE),
                "clGetEventInfo: CL_INVALID_EVENT (-58)");
        assertEquals("CL_INVALID_EVENT", failure.codeName());
        assertFails(
                DriverException.class,
                () -> clCreateBuffer(CLContext.of(device), 0, 0),
                "clCreateBuffer: CL_INVALID_BUFFER_SIZE (-61). The size is 0");
    }

    @Test
    void mistakesNeverReachTheDriver() {
        HostBuffer closed = HostBuffer.allocate(4);
        closed.close();
        CLCommandQueue queue = new CLCommandQueue(1);
        CLKernel kernel = new CLKernel(1);
        CLMem memory = new CLMem(1);
        long[] three = {1, 1, 1};
        assertClosed(() -> clGetEventInfo(new CLEvent(1), 0, closed), "HostBuffer");
        assertFails(NullPointerException.class, () -> clGetEventInfo(null, 0, null), "event");
        assertFails(NullPointerException.class, () -> clWaitForEvents(new CLEvent[1]), "event_list[0]");
        assertRefused(() -> clCreateKernel(new CLProgram(1), "a\0b"), "kernel_name", "NUL", "index 1");
        assertRefused(
                () -> clEnqueueNDRangeKernel(queue, kernel, null, three, new long[2]),
                "clEnqueueNDRangeKernel: local_work_size has 2 elements, but the call needs 3.");
        assertRefused(() -> clEnqueueCopyImage(queue, memory, memory, three, three, new long[2]), "region has 2");
        assertRefused(() -> clEnqueueTask(queue, kernel, null, new CLEvent[0]), "event has 0");
        assertRefused(() -> clEnqueueReadBuffer(queue, memory, false, 0, new int[4]), "after the call", "HostBuffer");
        assertRefused(() -> clCreateBuffer(new CLContext(1), CLMemFlags.CL_MEM_USE_HOST_PTR, new int[4]), "host_ptr");
        try (MemoryStack stack = MemoryStack.stackPush()) {
            assertRefused(() -> clEnqueueWriteBuffer(queue, memory, false, 0, stack.malloc(4)), "MemoryStack");
            assertRefused(() -> clSVMFree(new CLContext(1), stack.malloc(4)), "not the buffer that the driver");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void everyFormOfAQueryAnswers(Device device) {
        try (DeviceEvent mark = device.queue().mark();
                HostBuffer answer = HostBuffer.allocate(16)) {
            mark.await();
            CLEvent event = CLEvent.of(mark);
            long context = CLContext.of(device).address();
            assertEquals(0, clGetEventInfoInt(event, CL_EVENT_COMMAND_EXECUTION_STATUS));
            assertEquals(8, clGetEventInfo(event, CL_EVENT_CONTEXT, null));
            assertEquals(8, clGetEventInfo(event, CL_EVENT_CONTEXT, answer.slice(8, 16)));
            assertEquals(context, answer.getLong(8));
            assertEquals(context, clGetEventInfoLong(event, CL_EVENT_CONTEXT));
            assertArrayEquals(new long[] {context}, clGetEventInfoLongs(event, CL_EVENT_CONTEXT));
            assertArrayEquals(new int[] {0}, clGetEventInfoInts(event, CL_EVENT_COMMAND_EXECUTION_STATUS));
            assertArrayEquals(new byte[4], clGetEventInfoBytes(event, CL_EVENT_COMMAND_EXECUTION_STATUS));
            assertEquals(0, nclGetEventInfo(event.address(), CL_EVENT_CONTEXT, 8, answer.address(), 0));
            assertEquals(context, answer.getLong(0));

            assertRefused(() -> clGetEventInfoInt(event, CL_EVENT_CONTEXT), "8 bytes", "not 4");
            assertRefused(() -> clGetEventInfoLongs(event, CL_EVENT_COMMAND_TYPE), "4 bytes", "multiple of 8");
            assertRefused(() -> clGetEventInfoString(event, CL_EVENT_COMMAND_TYPE), "not text");
            assertFails(
                    DriverException.class,
                    () -> clGetEventInfo(event, CL_EVENT_CONTEXT, answer.slice(0, 4)),
                    "CL_INVALID_VALUE");
        }
    }
}
