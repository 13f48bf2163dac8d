package org.ferrule.faults;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.error.FerruleException;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

/** A panic may leak what was being made, so each test has a JVM of its own. */
class PanicTest {
    static final class Everywhere {
        public static void main(String[] args) {
            assertEquals(4, Device.list().size());
            for (DeviceInfo info : Device.list()) {
                try (Device device = Device.open(info)) {
                    for (int place : new int[] {Tripwire.ENTRY, Tripwire.PIECE, Tripwire.COMPILER}) {
                        assertTrue(panicAtEachPass(device, place) > 0 || info.sharesHostMemory(), info + " " + place);
                    }
                    panicOnTwoThreads(device);
                }
            }
            System.out.println("right");
        }

        /** Returns how many of the runs threw. */
        private static int panicAtEachPass(Device device, int place) {
            int thrown = 0;
            long left = 0;
            for (int nth = 1; left == 0; nth++) {
                Tripwire.arm(place, nth);
                try {
                    Run.on(device);
                } catch (FerruleException | CompletionException e) {
                    Throwable cause = e.getCause() == null ? e : e.getCause();
                    assertContains(cause.toString(), "FerruleException", "bug in Ferrule", "tripwire");
                    thrown++;
                }
                left = Tripwire.arm(place, 0);
                Run.on(device);
            }
            return thrown;
        }

        private static void panicOnTwoThreads(Device device) {
            int[] values = IntStream.range(0, 4 << 20).toArray();
            DeviceArray<int[]> array = device.upload(values);
            for (int nth = 1; nth <= 4 && !device.info().sharesHostMemory(); nth++) {
                Tripwire.arm(Tripwire.PIECE, nth);
                assertFails(FerruleException.class, array::download, "tripwire at Piece");
                assertArrayEquals(values, array.download());
            }
        }
    }

    static final class InACallback {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                for (int nth = 1; nth >= 0; nth--) {
                    CompletableFuture<Void> called = new CompletableFuture<>();
                    CLEvent event = CL.clCreateUserEvent(CLContext.of(device));
                    CL.clSetEventCallback(event, 0, (it, status) -> called.complete(null));
                    Tripwire.arm(Tripwire.CALLBACK, nth);
                    CL.clSetUserEventStatus(event, 0);
                    assertBecomes(nth == 0 ? called::isDone : () -> logged, "the callback has run");
                }
                System.out.println(device.upload(new int[] {7}).download()[0]);
            }
        }

        static volatile boolean logged;
        static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("org.ferrule");

        static {
            LOG.setFilter(record -> logged = true);
        }
    }

    @Test
    void aPanicAtAnEntryOrOnAnotherThreadIsAnExceptionAndTheDeviceGoesOn() throws Exception {
        assertEquals("right", Jvm.running(Everywhere.class).output());
    }

    @Test
    void aPanicInACallbackIsLoggedAndTheDriverGoesOn() throws Exception {
        Jvm.Result result = Jvm.running(InACallback.class)
                .variable("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/")
                .variable("FERRULE_DEVICE", "opencl:0")
                .run();
        assertEquals("7", result.out(), result::toString);
        assertContains(result.err(), "A callback was lost", "tripwire at Callback");
    }
}
