package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.stream.Collectors;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordingFile;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest {
    @SuppressWarnings("try")
    static final class Work {
        public static void main(String[] args) {
            try (Device device = Device.best();
                    Device.Range range = device.range("my step")) {
                DeviceArray<int[]> x = device.upload(new int[] {42, 0, 0});
                Kernels.slowCopy(Kernels.common(device), device.queue(), x.slice(0, 1), x.slice(1, 2));
                System.out.println(x.slice(1, 2).download()[0]);
            }
        }
    }

    /** It is a class of its own, so that the tests can be listed on a runtime without the module. */
    private static final class Events {
        static String in(Path recording) throws Exception {
            return RecordingFile.readAllEvents(recording).stream()
                    .filter(event -> event.getEventType().getName().startsWith("org.ferrule."))
                    .map(event -> event.getFields().stream()
                            .map(ValueDescriptor::getName)
                            .filter(field -> !field.matches("startTime|duration|eventThread|stackTrace"))
                            .map(field -> " " + field + "=" + event.getValue(field))
                            .collect(Collectors.joining("", event.getEventType().getName(), "\n")))
                    .collect(Collectors.joining());
        }
    }

    @OnEveryDevice
    void aRecordingHasCompilesCopiesWaitsAndRanges(Device device, @TempDir Path folder) throws Exception {
        assumeTrue(ModuleLayer.boot().findModule("jdk.jfr").isPresent(), "this runtime has no jdk.jfr");
        Path file = folder.resolve("run.jfr");
        Jvm.running(Work.class)
                .on(device)
                .option("-XX:StartFlightRecording=filename=" + file)
                .output();
        String id = " device=" + device.info().id();
        assertContains(
                Events.in(file),
                "org.ferrule.Compile" + id + " source=source.c",
                "org.ferrule.Copy" + id + " direction=upload bytes=12\n",
                "org.ferrule.Copy" + id + " direction=download bytes=4\n",
                "org.ferrule.Wait\n",
                "org.ferrule.Range" + id + " name=my step\n");
    }

    @OnEveryDevice
    void withoutARecordingNoEventIsLoadedAndTheModuleIsNotNeeded(Device device) throws Exception {
        String loaded =
                Jvm.running(Work.class).on(device).option("-verbose:class").output();
        assertContains(loaded, "org.ferrule.internal.life.Flight ");
        assertFalse(loaded.contains("FlightEvents") || loaded.contains("jdk.jfr.internal"));
        assertEquals(
                "42",
                Jvm.running(Work.class)
                        .on(device)
                        .option("--limit-modules=java.base")
                        .output());
    }
}
