package org.ferrule.faults;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Kernel;
import org.ferrule.error.DriverException;
import org.ferrule.error.FerruleException;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each driver call fails in turn. Nothing may crash, hang, leak, be freed twice, or give a wrong result. */
class FailingCallTest {
    /** Kept, or its level would be collected with it. */
    private static final Logger LOG = Logger.getLogger("org.ferrule");

    static {
        LOG.setLevel(Level.SEVERE);
    }

    @OnEveryFake
    void oneCallOfAWholeRunFails(DeviceInfo info) {
        failEachCall(info, 1, info.backend() == Backend.CUDA ? 999 : -6);
    }

    @OnEveryFake
    void everyCallFailsFromSomePointOn(DeviceInfo info) {
        failEachCall(info, Fake.FOREVER, Fake.fault(info));
    }

    @Test
    @ExtendWith(Fake.class)
    void aFailureWhileDevicesAreListedHidesOnlySome() throws Exception {
        int nth = 0;
        do {
            // Devices are listed once for each copy of the library. The failures after the second device's repeat.
            try (URLClassLoader loader = Jvm.newLoader()) {
                Fake.fail(++nth, 1, -6);
                List<?> devices = (List<?>) loader.loadClass(Device.class.getName())
                        .getMethod("list")
                        .invoke(null);
                assertTrue(devices.size() >= 2, devices::toString);
            }
        } while (Fake.hasFailed());
        assertTrue(nth > 40, "calls: " + nth);
    }

    @OnEveryFake
    void aCodeFromANewerDriverIsReportedAsItIs(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            Fake.fail(1, 1, 5000);
            DriverException thrown = assertFails(DriverException.class, device::newQueue, "UNKNOWN (5000)");
            assertEquals(5000, thrown.code());
            Run.on(device);
        }
    }

    @OnEveryFake
    void aFaultNamesTheLastLaunchesAndFailsTheFutures(DeviceInfo info) {
        try (Device device = Device.open(info)) {
            DeviceArray<int[]> array = device.allocate(int[].class, 4);
            Kernel add = Run.compile(device).kernel("add");
            Fake.stall(true);
            add.launch(Run.FOUR, array, 1);
            CompletableFuture<Void> future = device.queue().mark().toFuture();
            Fake.fail(1, Fake.FOREVER, Fake.fault(info));
            Fake.stall(false);
            String suspects = "The last kernels on " + info.id() + ", newest first: add.";
            assertFails(CompletionException.class, future::join, "DriverException", "earlier work", suspects);
            assertFails(DriverException.class, array::download, "earlier work", suspects);
            assertFails(DriverException.class, () -> add.launch(Run.FOUR, array, 1), "earlier work", suspects);
        }
    }

    private static void failEachCall(DeviceInfo info, long count, int status) {
        int nth = 0;
        int thrown = 0;
        do {
            Fake.fail(++nth, count, status);
            try (Device device = Device.open(info)) {
                Run.on(device);
            } catch (FerruleException | CompletionException e) {
                assertTrue(Fake.hasFailed(), e::toString);
                assertInstanceOf(DriverException.class, e instanceof CompletionException ? e.getCause() : e);
                thrown++;
            }
            Fake.assertClean();
        } while (Fake.hasFailed());
        assertTrue(thrown > 40, thrown + " of " + nth + " runs threw");
    }
}
