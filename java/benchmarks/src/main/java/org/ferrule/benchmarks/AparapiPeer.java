package org.ferrule.benchmarks;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.OpenCLPlatform;
import java.util.Optional;
import org.ferrule.Backend;
import org.ferrule.DeviceInfo;

/**
 * The {@link Workloads} in Aparapi, which cannot call their methods. Its arrays stay on the device between runs, and it has
 * neither Java's checks nor its rounding.
 */
final class AparapiPeer {
    private static final int RADIUS = Workloads.RADIUS;
    private static final int TILE = Workloads.TILE;

    private final Job job;
    private final Range range;

    private AparapiPeer(Job job, Range range) {
        this.job = job;
        this.range = range;
    }

    /** Returns nothing where Aparapi does not find the device. */
    static Optional<AparapiPeer> of(DeviceInfo info, JavaKernels.Problem problem, float[] a, float[] b, int n) {
        if (info.backend() != Backend.OPENCL) {
            return Optional.empty();
        }
        Job job = switch (problem) {
            case SAXPY -> new Saxpy();
            case BLUR -> new Blur();
            case PRODUCT -> new Product();
            case TILED -> new Tiled();
            case BODIES -> new Bodies();
            case MANDELBROT -> new Mandelbrot();
            case OPTIONS -> new Options();
        };
        job.a = a;
        job.b = b;
        job.n = n;
        job.out = new float[problem.results(n)];
        job.setExplicit(true);
        job.put(a).put(b);
        return OpenCLPlatform.getUncachedOpenCLPlatforms().stream()
                .flatMap(platform -> platform.getOpenCLDevices().stream())
                .filter(device -> device.getName().strip().equals(info.name()))
                .findFirst()
                .map(device -> new AparapiPeer(job, rangeOf(device, problem, n)));
    }

    /** Runs the kernel {@code count} times, and waits. */
    void run(int count) {
        job.execute(range, count);
    }

    float[] results() {
        job.get(job.out);
        return job.out;
    }

    /** Aparapi falls back to Java's threads if it cannot translate a kernel. */
    boolean hasRunOnDevice() {
        return job.isRunningCL();
    }

    void close() {
        job.dispose();
    }

    private static Range rangeOf(OpenCLDevice device, JavaKernels.Problem problem, int n) {
        return problem == JavaKernels.Problem.TILED
                ? Range.create2D(device, n, n, TILE, TILE)
                : problem.isSquare ? Range.create2D(device, n, n, 32, 8) : Range.create(device, n, 256);
    }

    abstract static class Job extends Kernel {
        float[] a = {};
        float[] b = {};
        float[] out = {};
        int n;
    }

    static final class Saxpy extends Job {
        @Override
        public void run() {
            int i = getGlobalId(0);
            out[i] = 2.5f * a[i] + b[i];
        }
    }

    static final class Blur extends Job {
        @Override
        public void run() {
            int x = getGlobalId(0);
            int y = getGlobalId(1);
            float sum = 0;
            for (int dy = -RADIUS; dy <= RADIUS; dy++) {
                for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                    sum += b[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS]
                            * a[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
                }
            }
            out[y * n + x] = sum;
        }
    }

    static final class Product extends Job {
        @Override
        public void run() {
            int x = getGlobalId(0);
            int y = getGlobalId(1);
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += a[y * n + k] * b[k * n + x];
            }
            out[y * n + x] = sum;
        }
    }

    static final class Tiled extends Job {
        @Local
        final float[] left = new float[TILE * TILE];

        @Local
        final float[] right = new float[TILE * TILE];

        @Override
        public void run() {
            int x = getLocalId(0);
            int y = getLocalId(1);
            int column = getGlobalId(0);
            int row = getGlobalId(1);
            float sum = 0;
            for (int start = 0; start < n; start += TILE) {
                left[y * TILE + x] = a[row * n + start + x];
                right[y * TILE + x] = b[(start + y) * n + column];
                localBarrier();
                for (int k = 0; k < TILE; k++) {
                    sum += left[y * TILE + k] * right[k * TILE + x];
                }
                localBarrier();
            }
            out[row * n + column] = sum;
        }
    }

    static final class Bodies extends Job {
        @Override
        public void run() {
            int i = getGlobalId(0);
            float x = 0;
            float y = 0;
            float z = 0;
            for (int j = 0; j < n; j++) {
                float dx = a[4 * j] - a[4 * i];
                float dy = a[4 * j + 1] - a[4 * i + 1];
                float dz = a[4 * j + 2] - a[4 * i + 2];
                float inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
                float pull = a[4 * j + 3] * inverse * inverse * inverse;
                x += pull * dx;
                y += pull * dy;
                z += pull * dz;
            }
            out[i] = x + y + z;
        }
    }

    static final class Mandelbrot extends Job {
        @Override
        public void run() {
            int x = getGlobalId(0);
            int y = getGlobalId(1);
            float startRe = 3.0f * x / n - 2;
            float startIm = 3.0f * y / n - 1.5f;
            float re = 0;
            float im = 0;
            int steps = 0;
            while (steps < 500 && re * re + im * im < 4) {
                float next = re * re - im * im + startRe;
                im = 2 * re * im + startIm;
                re = next;
                steps++;
            }
            out[y * n + x] = steps;
        }
    }

    static final class Options extends Job {
        @Override
        public void run() {
            int i = getGlobalId(0);
            float price = 50 + 100 * a[i];
            float years = 0.25f + b[i];
            float spread = 0.3f * sqrt(years);
            float d = (log(price / 100) + 0.065f * years) / spread;
            out[i] = price * normal(d) - 100 * exp(-0.02f * years) * normal(d - spread);
        }

        float normal(float d) {
            float k = 1 / (1 + 0.2316419f * abs(d));
            float sum = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
            float tail = 0.3989423f * exp(-0.5f * d * d) * sum;
            return d > 0 ? 1 - tail : tail;
        }
    }
}
