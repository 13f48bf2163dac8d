package org.ferrule.jvm;

import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float2;
import org.ferrule.Grid;
import org.ferrule.cuda.CU;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.MemoryStack;
import org.ferrule.opencl.CL;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A server loads an application and Ferrule with a new class loader each time, on threads that outlive both. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads /proc")
class RedeploymentTest {
    @OnEveryDevice
    void twentyRedeploymentsLeaveNoClassLoaderThreadOrLibrary(Device device) throws Exception {
        assertEquals("20 are gone", Jvm.running(Server.class).on(device).output());
    }

    static final class Server {
        public static void main(String[] args) throws Exception {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                loaders.add(deploy());
            }
            loaders.forEach(loader -> assertCollected(loader, "the class loader"));
            assertBecomes(
                    () -> Thread.getAllStackTraces().keySet().stream()
                            .allMatch(it -> before.contains(it) || it.getName().startsWith("ForkJoinPool")),
                    "the Java threads end");
            // The first copy stays, since the drivers call its signal guard.
            assertBecomes(
                    () -> {
                        System.gc();
                        return copiesOfTheLibrary() <= 1;
                    },
                    "the libraries are unloaded");
            assertBecomes(() -> nativeThreads().noneMatch(it -> it.startsWith("ferrule")), "the native threads end");
            System.out.println(loaders.size() + " are gone");
        }

        static WeakReference<ClassLoader> deploy() throws Exception {
            try (URLClassLoader loader = Jvm.newLoader()) {
                ((Runnable) loader.loadClass(Application.class.getName())
                                .getConstructor()
                                .newInstance())
                        .run();
                return new WeakReference<>(loader);
            }
        }

        static long copiesOfTheLibrary() {
            return read(Path.of("/proc/self/maps"))
                    .lines()
                    .filter(line -> line.contains("libferrule"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .count();
        }

        static Stream<String> nativeThreads() {
            return Stream.of(Path.of("/proc/self/task").toFile().listFiles()).map(task -> {
                try {
                    return Files.readString(task.toPath().resolve("comm"));
                } catch (IOException e) {
                    return "a thread that has just ended";
                }
            });
        }

        static String read(Path file) {
            try {
                return Files.readString(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Uses everything of Ferrule's that has a thread, a thread-local value or a cache. */
    public static final class Application implements Runnable {
        record Point(Float2 place, int id) {}

        interface Adder {
            void add(Grid grid, DeviceArray<int[]> values, int amount);
        }

        @Override
        public void run() {
            try (Device device = Device.best();
                    MemoryStack stack = MemoryStack.stackPush()) {
                DeviceArray<int[]> large = device.upload(new int[4 << 20]);
                Kernels.common(device).kernel("add").launch(Grid.exactly(1), large, 2);
                Kernels.common(device).bind(Adder.class).add(Grid.exactly(1), large, 3);
                device.queue().mark().toFuture().join();
                assertEquals(5, large.download()[0]);
                Point point = new Point(new Float2(1, 2), 3);
                DeviceArray<Point[]> points = device.upload(new Point[] {point});
                device.compile(Kernels.source("KERNEL next(GLOBAL Point* p) { p->id++; }")
                                .declare(Point.class))
                        .kernel("next")
                        .launch(Grid.exactly(1), points);
                // Not by Point.equals: the JDK keeps the class loader of the last record whose equals it has linked.
                assertEquals(4, points.download()[0].id());
                HostBuffer pinned = device.allocatePinned(stack.malloc(4).size());
                large.slice(0, 1).downloadAsync(device.queue(), pinned);
                assertEquals(5, pinned.getInt(0));
                int count =
                        device.info().backend() == Backend.CUDA ? CU.cuDeviceGetCount() : CL.clGetPlatformIDs().length;
                assertNotEquals(0, count);
            }
        }
    }
}
