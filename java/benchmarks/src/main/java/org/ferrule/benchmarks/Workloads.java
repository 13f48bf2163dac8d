package org.ferrule.benchmarks;

import org.ferrule.Float4;
import org.ferrule.parallel.JavaKernel;
import org.ferrule.parallel.Work;

/** The algorithms on which Java kernels are measured. {@code workloads.cl} has the same in C. Each gives one element of a result. */
final class Workloads {
    static final int RADIUS = 3;
    static final int TILE = 16;

    private Workloads() {}

    static float saxpy(float[] a, float[] b, int i) {
        return 2.5f * a[i] + b[i];
    }

    static float blur(float[] a, float[] weights, int n, int x, int y) {
        float sum = 0;
        for (int dy = -RADIUS; dy <= RADIUS; dy++) {
            for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                sum += weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS]
                        * a[Math.min(Math.max(y + dy, 0), n - 1) * n + Math.min(Math.max(x + dx, 0), n - 1)];
            }
        }
        return sum;
    }

    static float product(float[] a, float[] b, int n, int x, int y) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            sum += a[y * n + k] * b[k * n + x];
        }
        return sum;
    }

    @JavaKernel
    static void tiled(float[] a, float[] b, float[] out, int n) {
        float[] left = Work.local(float[].class, TILE * TILE);
        float[] right = Work.local(float[].class, TILE * TILE);
        int x = Work.localId(0);
        int y = Work.localId(1);
        int column = Work.globalId(0);
        int row = Work.globalId(1);
        float sum = 0;
        for (int start = 0; start < n; start += TILE) {
            left[y * TILE + x] = a[row * n + start + x];
            right[y * TILE + x] = b[(start + y) * n + column];
            Work.barrier();
            for (int k = 0; k < TILE; k++) {
                sum += left[y * TILE + k] * right[k * TILE + x];
            }
            Work.barrier();
        }
        out[row * n + column] = sum;
    }

    /** A body is its position and its mass. The result is the sum of the parts of its acceleration. */
    static float bodies(Float4[] bodies, int n, int i) {
        Float4 own = bodies[i];
        float x = 0;
        float y = 0;
        float z = 0;
        for (int j = 0; j < n; j++) {
            Float4 other = bodies[j];
            float dx = other.x() - own.x();
            float dy = other.y() - own.y();
            float dz = other.z() - own.z();
            float inverse = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w() * inverse * inverse * inverse;
            x += pull * dx;
            y += pull * dy;
            z += pull * dz;
        }
        return x + y + z;
    }

    static float mandelbrot(int n, int x, int y) {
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
        return steps;
    }

    /** The price of a call option by Black and Scholes. */
    static float options(float[] a, float[] b, int i) {
        float price = 50 + 100 * a[i];
        float years = 0.25f + b[i];
        float spread = 0.3f * (float) Math.sqrt(years);
        float d = ((float) Math.log(price / 100) + 0.065f * years) / spread;
        return price * normal(d) - 100 * (float) Math.exp(-0.02f * years) * normal(d - spread);
    }

    private static float normal(float d) {
        float k = 1 / (1 + 0.2316419f * Math.abs(d));
        float sum = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
        float tail = 0.3989423f * (float) Math.exp(-0.5f * d * d) * sum;
        return d > 0 ? 1 - tail : tail;
    }
}
