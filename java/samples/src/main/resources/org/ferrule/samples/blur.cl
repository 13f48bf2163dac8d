// A Gaussian blur in two passes. Pixels are ARGB. Between the passes they are blue, green and red, each times alpha,
// and then alpha: what is transparent does not bleed its colour. RADIUS is defined by the host.

#include <ferrule.h>

device_helper uint level(float value) { return value + 0.5f; }

kernel void blur_rows(global const uint* pixels, global float4* sums, constant float* weights, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int step = -RADIUS; step <= RADIUS; step++) {
        uint pixel = pixels[y * width + clamp(x + step, 0, width - 1)];
        float4 colour = make_float4(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255, 1);
        sum += weights[step + RADIUS] * (pixel >> 24) * colour;
    }
    sums[y * width + x] = sum;
}

kernel void blur_columns(global const float4* sums, global uint* pixels, constant float* weights,
                         int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int step = -RADIUS; step <= RADIUS; step++) {
        sum += weights[step + RADIUS] * sums[clamp(y + step, 0, height - 1) * width + x];
    }
    float4 colour = sum * (sum.w > 0 ? 1 / sum.w : 0);
    pixels[y * width + x] = level(sum.w) << 24 | level(colour.z) << 16 | level(colour.y) << 8 | level(colour.x);
}

kernel void render(global uint* pixels, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 z = 2.0f * make_float2(x - width / 2, y - height / 2) / (float) height;
    int steps = 0;
    for (; steps < 255 && dot(z, z) < 4; steps++) {
        z = make_float2(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y + 0.156f);
    }
    pixels[y * width + x] = 0xFF000000u | min(2 * steps, 255) << 16 | steps << 8 | (48 + 5 * steps) % 256;
}
