package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUstream;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandExecutionStatus;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;

/** Callbacks bring a driver's threads into the JVM, which must neither end it nor keep it alive. */
class CallbackTest {
    static final class Main {
        public static void main(String[] args) throws InterruptedException {
            Device device = Device.best();
            CountDownLatch entered = new CountDownLatch(2);
            // It comes after the console's handler, so the exit cannot cut the message off.
            Logger.getLogger("").addHandler(new StreamHandler() {
                @Override
                public synchronized void publish(LogRecord record) {
                    entered.countDown();
                }
            });
            whenDone(device, () -> {
                throw new AssertionError("thrown on purpose");
            });
            whenDone(device, entered::countDown);
            entered.await();
            for (int i = 0; i < 1000; i++) {
                whenDone(device, () -> LockSupport.parkNanos(50_000_000));
            }
            System.out.println("main returns");
        }

        private static void whenDone(Device device, Runnable action) {
            if (device.info().backend() == Backend.CUDA) {
                CU.cuCtxSetCurrent(CUcontext.of(device));
                CU.cuLaunchHostFunc(CUstream.of(device.queue()), action::run);
                return;
            }
            // The event is complete only once the callback is set, so that this thread does not run it.
            CLEvent gate = CL.clCreateUserEvent(CLContext.of(device));
            CLEvent[] marker = new CLEvent[1];
            CL.clEnqueueMarkerWithWaitList(CLCommandQueue.of(device.queue()), new CLEvent[] {gate}, marker);
            CL.clSetEventCallback(marker[0], CLCommandExecutionStatus.CL_COMPLETE, (event, status) -> action.run());
            CL.clFlush(CLCommandQueue.of(device.queue()));
            CL.clSetUserEventStatus(gate, CLCommandExecutionStatus.CL_COMPLETE);
        }
    }

    @OnEveryDevice
    void aCallbackThatThrowsIsLoggedAndPendingOnesDoNotDelayTheExit(Device device) throws Exception {
        Jvm.Result result =
                Jvm.running(Main.class).option("-Xcheck:jni").on(device).run();
        assertEquals(0, result.status(), result::toString);
        assertContains(result.out(), "main returns");
        assertContains(result.err(), "A callback threw", "thrown on purpose");
    }
}
