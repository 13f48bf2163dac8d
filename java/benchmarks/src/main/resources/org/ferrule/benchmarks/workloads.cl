// The algorithms of Workloads.java, as one would write them in C. With EXACT they round as Java does.

#include <ferrule.h>

#if EXACT
#ifndef __CUDACC__
#pragma OPENCL FP_CONTRACT OFF
#endif
#define EXP(x) ((float) exp((double) (x)))
#define LOG(x) ((float) log((double) (x)))
#else
#define EXP exp
#define LOG log
#endif

#define RADIUS 3
#define TILE 16

kernel void saxpy(global const float* a, global const float* b, global float* out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = 2.5f * a[i] + b[i];
}

kernel void blur(global const float* a, global const float* b, global float* out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            sum += b[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS]
                * a[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
        }
    }
    out[y * n + x] = sum;
}

kernel void product(global const float* a, global const float* b, global float* out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}

kernel void tiled(global const float* a, global const float* b, global float* out, int n) {
    local float left[TILE * TILE], right[TILE * TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y * TILE + x] = a[row * n + start + x];
        right[y * TILE + x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void bodies(global const float4* a, global const float* b, global float* out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float4 own = a[i];
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) {
        float4 other = a[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.w * inverse * inverse * inverse;
        x += pull * dx;
        y += pull * dy;
        z += pull * dz;
    }
    out[i] = x + y + z;
}

kernel void mandelbrot(global const float* a, global const float* b, global float* out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float startRe = 3.0f * x / n - 2, startIm = 3.0f * y / n - 1.5f, re = 0, im = 0;
    int steps = 0;
    while (steps < 500 && re * re + im * im < 4) {
        float next = re * re - im * im + startRe;
        im = 2 * re * im + startIm;
        re = next;
        steps++;
    }
    out[y * n + x] = steps;
}

device_helper float normal(float d) {
    float k = 1 / (1 + 0.2316419f * fabs(d));
    float sum = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
    float tail = 0.3989423f * EXP(-0.5f * d * d) * sum;
    return d > 0 ? 1 - tail : tail;
}

kernel void options(global const float* a, global const float* b, global float* out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float price = 50 + 100 * a[i], years = 0.25f + b[i], spread = 0.3f * sqrt(years);
    float d = (LOG(price / 100) + 0.065f * years) / spread;
    out[i] = price * normal(d) - 100 * EXP(-0.02f * years) * normal(d - spread);
}
