package org.ferrule;

import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import org.ferrule.error.DriverException;
import org.ferrule.internal.NativeQueue;
import org.ferrule.memory.HostBuffer;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLEvent;
import org.ferrule.opencl.CLEventInfo;
import org.ferrule.testing.OnEveryDevice;

/** The C API on a real event. It lies in this package because no public method hands one out. */
class EventInfoTest {
    private static final int CL_COMMAND_MARKER = 0x11FE;

    @OnEveryDevice(Backend.OPENCL)
    void everyFormAnswers(Device device) {
        try (DeviceEvent mark = device.queue().mark();
                HostBuffer answer = HostBuffer.allocate(16)) {
            mark.await();
            CLEvent event = new CLEvent(mark.with(NativeQueue::driverHandle));
            assertEquals(0, CL.clGetEventInfoInt(event, CLEventInfo.CL_EVENT_COMMAND_EXECUTION_STATUS));
            assertEquals(8, CL.clGetEventInfo(event, CLEventInfo.CL_EVENT_CONTEXT, null));
            assertEquals(8, CL.clGetEventInfo(event, CLEventInfo.CL_EVENT_CONTEXT, answer.slice(8, 16)));
            assertNotEquals(0, answer.getLong(8));
            assertEquals(answer.getLong(8), CL.clGetEventInfoLong(event, CLEventInfo.CL_EVENT_CONTEXT));
            assertEquals(
                    0, CL.nclGetEventInfo(event.address(), CLEventInfo.CL_EVENT_COMMAND_TYPE, 4, answer.address(), 0));
            assertEquals(CL_COMMAND_MARKER, answer.getInt(0));

            assertRefused(() -> CL.clGetEventInfoInt(event, CLEventInfo.CL_EVENT_CONTEXT), "8 bytes", "not 4");
            assertRefused(() -> CL.clGetEventInfoString(event, CLEventInfo.CL_EVENT_COMMAND_TYPE), "not text");
            assertFails(
                    DriverException.class,
                    () -> CL.clGetEventInfo(event, CLEventInfo.CL_EVENT_CONTEXT, answer.slice(0, 4)),
                    "CL_INVALID_VALUE");
        }
    }
}
