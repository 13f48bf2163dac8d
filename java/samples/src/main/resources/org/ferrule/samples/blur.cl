// A Gaussian blur in two passes. Pixels are ARGB. Between the passes they are blue, green and red, each times alpha,
// and then alpha: what is transparent does not bleed its colour. RADIUS is defined by the host.

kernel void blur_rows(global const uint* pixels, global float4* sums, constant float* weights, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = 0;
    for (int step = -RADIUS; step <= RADIUS; step++) {
        float4 pixel = convert_float4(as_uchar4(pixels[y * width + clamp(x + step, 0, width - 1)]));
        sum += weights[step + RADIUS] * pixel.w * (float4)(pixel.xyz, 1);
    }
    sums[y * width + x] = sum;
}

kernel void blur_columns(global const float4* sums, global uint* pixels, constant float* weights,
                         int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = 0;
    for (int step = -RADIUS; step <= RADIUS; step++) {
        sum += weights[step + RADIUS] * sums[clamp(y + step, 0, height - 1) * width + x];
    }
    float3 colour = sum.w > 0 ? sum.xyz / sum.w : 0;
    pixels[y * width + x] = as_uint(convert_uchar4((float4)(colour, sum.w) + 0.5f));
}

kernel void render(global uint* pixels, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 z = 2.0f * (float2)(x - width / 2, y - height / 2) / height;
    int steps = 0;
    for (; steps < 255 && dot(z, z) < 4; steps++) {
        z = (float2)(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y + 0.156f);
    }
    pixels[y * width + x] = 0xFF000000u | min(2 * steps, 255) << 16 | steps << 8 | (48 + 5 * steps) % 256;
}
