package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import org.ferrule.Backend;
import org.ferrule.Device;

/** One compiled program, run on the library that it was compiled against and on Ferrule's replacement for that. */
final class DropIns {
    private static final ClassLoader REPLACING = new Replacing();
    private static final int CALL_ROUNDS = 201;
    private static final int COPY_ROUNDS = 9;
    private static final int[] HOST_COPY_BYTES = {4 << 10, 256 << 10, 4 << 20, OldProgram.MOST_HOST_BYTES};

    private DropIns() {}

    static void measure(Device device, Baseline baseline, Table table) {
        boolean onCuda = device.info().backend() == Backend.CUDA;
        String name = onCuda ? "JCuda" : "JOCL";
        Class<?> type = onCuda ? JCudaProgram.class : JoclProgram.class;
        OldProgram ours = start(type, REPLACING, baseline);
        OldProgram theirs = start(type, type.getClassLoader(), baseline);

        int count = onCuda ? Launches.BATCH : 20_000;
        IntConsumer bare = onCuda ? baseline::launch : baseline::call;
        double[] nanos = Rounds.medians(
                CALL_ROUNDS, List.of(timed(ours::call, count), timed(bare, count), timed(theirs::call, count)));
        String call = onCuda ? "cuLaunchKernel" : "clSetKernelArg";
        table.add(Row.of(device, "drop-in " + call, "ns", nanos[0])
                .limit(nanos[1])
                .peers(Map.of(name, nanos[2])));

        float[] array = new float[(int) (Math.min(baseline.bytes, 512 << 20) / Float.BYTES)];
        long bytes = 4L * array.length;
        double[] rates = Rounds.medians(
                COPY_ROUNDS,
                List.of(
                        rate(bytes, () -> ours.upload(array)),
                        rate(bytes, () -> baseline.copyPinned(bytes, true)),
                        rate(bytes, () -> baseline.copyPlain(array, true)),
                        rate(bytes, () -> theirs.upload(array))));
        String work = "drop-in upload, " + (bytes >> 20) + " MiB";
        table.add(Row.of(device, work, "GB/s", rates[0])
                .limit(rates[1])
                .plain(rates[2])
                .peers(Map.of(name, rates[3])));

        for (int size : HOST_COPY_BYTES) {
            // A small copy is repeated until it has moved as much as the largest does, so that the JIT compiles it.
            int repeats = OldProgram.MOST_HOST_BYTES / size;
            Map<String, Runnable> theirCopies = theirs.hostCopies(size);
            ours.hostCopies(size).forEach((route, copy) -> {
                Runnable theirCopy = Objects.requireNonNull(theirCopies.get(route));
                double[] micros = Rounds.medians(
                        COPY_ROUNDS, List.of(Rounds.microsEach(repeats, copy), Rounds.microsEach(repeats, theirCopy)));
                String label = "drop-in host copy, " + route + ", " + Copies.spell(size);
                table.add(Row.of(device, label, "us", micros[0]).peers(Map.of(name, micros[1])));
            });
        }
    }

    private static DoubleSupplier timed(IntConsumer batch, int count) {
        return Rounds.micros(count / 1e3, () -> batch.accept(count));
    }

    private static DoubleSupplier rate(long bytes, Runnable copy) {
        DoubleSupplier micros = Rounds.micros(1, copy);
        return () -> (double) bytes / 1e3 / micros.getAsDouble();
    }

    private static OldProgram start(Class<?> type, ClassLoader loader, Baseline baseline) {
        try {
            Constructor<?> constructor =
                    loader.loadClass(type.getName()).getDeclaredConstructor(Baseline.Handles.class);
            constructor.setAccessible(true);
            return (OldProgram) constructor.newInstance(baseline.handles());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(type.getSimpleName() + " does not start.", e);
        }
    }

    /** The drop-ins have the names of JCuda's and JOCL's classes, so this jar has them in a folder of their own. */
    private static final class Replacing extends ClassLoader {
        Replacing() {
            super(DropIns.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            boolean isProgram = name.equals(JCudaProgram.class.getName()) || name.equals(JoclProgram.class.getName());
            try (InputStream in =
                    getResourceAsStream((isProgram ? "" : "dropins/") + name.replace('.', '/') + ".class")) {
                if (in == null) {
                    return super.loadClass(name, resolve);
                }
                byte[] code = in.readAllBytes();
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
