package org.ferrule.opencl;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class CLTest {
    private static final int STATUS = CLEventInfo.CL_EVENT_COMMAND_EXECUTION_STATUS;

    @OnEveryDevice(Backend.OPENCL)
    void theRawFormReturnsTheStatusAndTheCheckedFormThrowsIt(Device device) {
        assertEquals(-58, CL.nclGetEventInfo(0, STATUS, 0, 0, 0));
        DriverException failure = assertFails(
                DriverException.class,
                () -> CL.clGetEventInfoInt(new CLEvent(0), STATUS),
                "clGetEventInfo: CL_INVALID_EVENT (-58)");
        assertEquals("CL_INVALID_EVENT", failure.codeName());
    }

    @Test
    void nullsAndClosedBuffersNeverReachTheDriver() {
        HostBuffer closed = HostBuffer.allocate(4);
        closed.close();
        assertClosed(() -> CL.clGetEventInfo(new CLEvent(1), STATUS, closed), "HostBuffer");
        assertFails(NullPointerException.class, () -> CL.clGetEventInfo(null, STATUS, null), "event");
    }
}
