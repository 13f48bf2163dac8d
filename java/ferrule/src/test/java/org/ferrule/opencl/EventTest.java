package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLCommandExecutionStatus.*;
import static org.ferrule.opencl.CLEventInfo.*;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.UnavailableException;
import org.ferrule.testing.OnEveryDevice;

class EventTest {
    private static int status(CLEvent event) {
        return clGetEventInfoInt(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    @OnEveryDevice(Backend.OPENCL)
    void aUserEventHoldsBackABarrierAndWhatFollowsIt(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            CLEvent gate = cl.own(clCreateUserEvent(cl.context));
            CLEvent[] marker = new CLEvent[1];
            clEnqueueBarrierWithWaitList(cl.queue, new CLEvent[] {gate}, null);
            clEnqueueMarkerWithWaitList(cl.queue, null, marker);
            CompletableFuture<List<Object>> called = new CompletableFuture<>();
            clSetEventCallback(
                    cl.own(marker[0]), CL_COMPLETE, (event, status) -> called.complete(List.of(event, status)));
            // Oclgrind's flush waits.
            if (!cl.is("Oclgrind")) {
                clFlush(cl.queue);
            }
            assertNotEquals(CL_COMPLETE, status(marker[0]));
            clSetUserEventStatus(gate, CL_COMPLETE);
            clWaitForEvents(marker);
            assertEquals(CL_COMPLETE, status(marker[0]));
            clFlush(cl.queue);
            assertEquals(List.of(marker[0], CL_COMPLETE), called.get(30, TimeUnit.SECONDS));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void theMarkersAndBarriersOfTheFirstVersionWork(Device device) {
        try (Cl cl = new Cl(device)) {
            CLMem buffer = cl.buffer(0);
            CLEvent[] filled = new CLEvent[1];
            clEnqueueFillBuffer(cl.queue, buffer, 3, 0, 4, null, filled);
            cl.own(filled[0]);
            clEnqueueBarrier(cl.queue);
            if (cl.is("PoCL")) {
                assertFails(
                        UnavailableException.class,
                        () -> clEnqueueWaitForEvents(cl.queue, filled),
                        "clEnqueueBarrierWithWaitList");
            } else {
                clEnqueueWaitForEvents(cl.queue, filled);
            }
            clWaitForEvents(new CLEvent[] {cl.own(clEnqueueMarker(cl.queue))});
            assertEquals(CL_COMPLETE, status(filled[0]));
            assertEquals(CLCommandType.CL_COMMAND_FILL_BUFFER, clGetEventInfoInt(filled[0], CL_EVENT_COMMAND_TYPE));
            long start = clGetEventProfilingInfoLong(filled[0], CLProfilingInfo.CL_PROFILING_COMMAND_START);
            assertTrue(start > 0
                    && clGetEventProfilingInfoLong(filled[0], CLProfilingInfo.CL_PROFILING_COMMAND_END) >= start);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void eventsCountTheirReferences(Device device) {
        try (Cl cl = new Cl(device)) {
            CLEvent event = cl.own(clCreateUserEvent(cl.context));
            int before = clGetEventInfoInt(event, CL_EVENT_REFERENCE_COUNT);
            clRetainEvent(event);
            assertEquals(before + 1, clGetEventInfoInt(event, CL_EVENT_REFERENCE_COUNT));
            clReleaseEvent(event);
            assertEquals(before, clGetEventInfoInt(event, CL_EVENT_REFERENCE_COUNT));
            clSetUserEventStatus(event, CL_COMPLETE);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void manyCallbacksEachRunOnceAndAreThenCollected(Device device) {
        try (Cl cl = new Cl(device)) {
            CLEvent gate = cl.own(clCreateUserEvent(cl.context));
            AtomicInteger sum = new AtomicInteger();
            List<WeakReference<Object>> callbacks = new ArrayList<>();
            for (int i = 1; i <= 10_000; i++) {
                int term = i;
                CLEventCallback callback = (event, status) -> sum.addAndGet(term);
                callbacks.add(new WeakReference<>(callback));
                clSetEventCallback(gate, CL_COMPLETE, callback);
            }
            System.gc();
            clSetUserEventStatus(gate, CL_COMPLETE);
            assertBecomes(() -> sum.get() == 50_005_000, "all have run");
            assertCollected(callbacks.get(0), "a callback");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aCallbackCanMakeCheckedCallsWithinAnother(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            CLEvent done = cl.own(clCreateUserEvent(cl.context));
            CompletableFuture<Long> context = new CompletableFuture<>();
            clSetEventCallback(
                    done,
                    CL_COMPLETE,
                    (event, status) ->
                            context.complete(clGetDeviceInfoLong(cl.device, CLDeviceInfo.CL_DEVICE_PLATFORM)));
            clSetUserEventStatus(done, CL_COMPLETE);
            assertEquals(cl.platform.address(), context.get(30, TimeUnit.SECONDS));
        }
    }
}
