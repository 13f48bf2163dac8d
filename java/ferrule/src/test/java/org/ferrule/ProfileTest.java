package org.ferrule;

import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.ferrule.cuda.cublas.CublasHandle;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

/** How well the times agree with those of events is shown by {@code ./dev bench profile}. */
@SuppressWarnings("try")
class ProfileTest {
    private static final Grid ONE = Grid.exactly(1);

    @OnEveryDevice
    void eachKindOfWorkIsCountedOnAnyQueueAndThread(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        DeviceArray<int[]> small = device.upload(new int[] {0});
        DeviceArray<int[]> large = device.allocateUninitialized(int[].class, 1 << 20);
        PreparedLaunch prepared = add.prepare(ONE, small, 10);
        add.launch(ONE, small, 0);
        Profile profile = device.profile(() -> {
            large.upload(new int[1 << 20]);
            for (int i = 0; i < 300; i++) {
                add.launch(ONE, small, 1);
            }
            CompletableFuture.runAsync(() -> prepared.launch(device.newQueue())).join();
            large.slice(0, 8).fill(3);
            small.copyTo(large.slice(0, 1));
            assertEquals(310, small.download()[0]);
        });
        add.launch(ONE, small, 1);
        device.close();
        assertEquals(Map.of("add", 301L, "upload", 1L, "fill", 1L, "copy", 1L, "download", 1L), counts(profile));
        List<Duration> times = profile.rows().stream().map(Profile.Row::time).toList();
        assertEquals(times.stream().sorted(Comparator.reverseOrder()).toList(), times);
        assertTrue(profile.rows().get(0).time().toNanos() > 0);
        assertContains(profile.toString(), "Total ms", " 301 ", "  add");
    }

    @OnEveryDevice
    void javaKernelsAndAlgorithmsHaveTheirOwnNames(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, 100);
        Profile profile = device.profile(() -> {
            Parallel.on(device).forEach(100, i -> Work.elements(x)[i] = -i);
            Parallel.on(device).scan(x, x);
        });
        assertEquals(1, counts(profile).get("scan"));
        assertTrue(profile.toString().matches("(?s).*  forEach at ProfileTest.java:\\d+\\b.*"), profile::toString);
    }

    @OnEveryDevice
    void aGraphShowsItsStepsAndFollowsSetBeforeWithinAndAfterAProfile(Device device) {
        DeviceArray<int[]> x = device.allocate(int[].class, 2);
        PreparedLaunch add = Kernels.common(device).kernel("add").prepare(ONE, x, 1);
        Graph graph = device.queue().capture(() -> {
            add.launch();
            add.launch();
            x.slice(0, 1).copyTo(x.slice(1, 2));
        });
        add.set(1, 10);
        graph.replay();
        for (int round = 0; round < 2; round++) {
            Profile profile = device.profile(() -> {
                graph.replay();
                add.set(1, 100);
                graph.replay();
            });
            assertEquals(Map.of("add", 4L, "copy", 2L), counts(profile));
            add.set(1, 1000);
            graph.replay();
        }
        assertArrayEquals(new int[] {6440, 6440}, x.download());
    }

    @OnEveryDevice(Backend.CUDA)
    void aLibrarysCallsAreRowsInsideAGraphToo(Device device) {
        int n = 1024;
        CublasHandle blas = CublasHandle.on(device.queue());
        DeviceArray<float[]> a = device.allocate(float[].class, (long) n * n);
        DeviceArray<float[]> c = device.allocate(float[].class, (long) n * n);
        Runnable step = () -> {
            blas.saxpy(0, 1f, a, 1, c, 1);
            a.fill(1f);
            blas.sgemm(CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, 1f, a, n, a, n, 1f, c, n);
            blas.sdot((long) n * n, a, 1, a, 1, a.slice(0, 1));
        };
        step.run();
        Graph graph = device.queue().capture(step);
        Map<String, Long> expected = Map.of("saxpy", 1L, "fill", 1L, "sgemm", 1L, "sdot", 1L);
        assertEquals(expected, counts(device.profile(step)));
        assertEquals(expected, counts(device.profile(graph::replay)));
        graph.replay();
        assertEquals(4f * n, c.download()[n]);
    }

    @OnEveryDevice
    void theTraceIsJsonWhateverARangeIsCalled(Device device, @TempDir Path folder) throws IOException {
        String name = "\"}, \\u0041 \n\t\0 \u00e9 \ud83d\ude00 \ud83d </script>";
        DeviceArray<int[]> x = device.allocateUninitialized(int[].class, 4);
        Profile profile = device.profile(() -> {
            try (Device.Range outer = device.range(name);
                    Device.Range inner = device.range("")) {
                inner.close();
                x.fill(1);
            }
            x.fill(2);
        });
        profile.writeTrace(folder.resolve("trace.json"));
        JsonObject trace = new GsonBuilder()
                .setStrictness(Strictness.STRICT)
                .create()
                .fromJson(Files.readString(folder.resolve("trace.json")), JsonObject.class);
        List<JsonObject> entries = trace.getAsJsonArray("traceEvents").asList().stream()
                .map(JsonElement::getAsJsonObject)
                .filter(it -> it.get("ph").getAsString().equals("X"))
                .toList();
        assertEquals(
                List.of("fill", "fill", "", name, name),
                entries.stream().map(it -> it.get("name").getAsString()).toList());
        for (String field : List.of("pid", "ts", "dur")) {
            assertEquals(entries.get(0).get(field), entries.get(4).get(field), "the range around its work");
        }
    }

    @OnEveryDevice
    void aProfileEndsWithItsWorkAndOnlyOneRunsAtATime(Device device) {
        assertFails(
                IllegalStateException.class,
                () -> device.profile(() -> device.profile(() -> {})),
                "being profiled already");
        assertThrows(ArithmeticException.class, () -> device.profile(() -> Math.floorMod(1, 0)));
        assertEquals(List.of(), device.profile(() -> {}).rows());
        DeviceArray<int[]> x = device.allocateUninitialized(int[].class, 4);
        Profile closing = device.profile(() -> {
            x.fill(1);
            device.close();
        });
        assertEquals(Map.of("fill", 1L), counts(closing));
    }

    private static Map<String, Long> counts(Profile profile) {
        return profile.rows().stream().collect(Collectors.toMap(Profile.Row::name, Profile.Row::count));
    }
}
