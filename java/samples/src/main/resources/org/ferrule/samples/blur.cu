// A Gaussian blur in two passes. Pixels are ARGB. Between the passes they are blue, green and red, each times alpha,
// and then alpha: what is transparent does not bleed its colour. RADIUS is defined by the host.

__device__ int clamp(int index, int length) { return max(0, min(index, length - 1)); }

__device__ void add(float4& sum, float weight, float4 value) {
    sum = {sum.x + weight * value.x, sum.y + weight * value.y, sum.z + weight * value.z, sum.w + weight * value.w};
}

__device__ unsigned level(float value) { return value + 0.5f; }

__global__ void blur_rows(const unsigned* pixels, float4* sums, const float* weights, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float4 sum = {};
    for (int step = -RADIUS; step <= RADIUS; step++) {
        unsigned pixel = pixels[y * width + clamp(x + step, width)];
        float4 colour = make_float4(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255, 1);
        add(sum, weights[step + RADIUS] * (pixel >> 24), colour);
    }
    sums[y * width + x] = sum;
}

__global__ void blur_columns(const float4* sums, unsigned* pixels, const float* weights, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float4 sum = {};
    for (int step = -RADIUS; step <= RADIUS; step++) {
        add(sum, weights[step + RADIUS], sums[clamp(y + step, height) * width + x]);
    }
    float scale = sum.w > 0 ? 1 / sum.w : 0;
    pixels[y * width + x] =
        level(sum.w) << 24 | level(sum.z * scale) << 16 | level(sum.y * scale) << 8 | level(sum.x * scale);
}

__global__ void render(unsigned* pixels, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float2 z = {2.0f * (x - width / 2) / height, 2.0f * (y - height / 2) / height};
    int steps = 0;
    for (; steps < 255 && z.x * z.x + z.y * z.y < 4; steps++) {
        z = {z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y + 0.156f};
    }
    pixels[y * width + x] = 0xFF000000u | min(2 * steps, 255) << 16 | steps << 8 | (48 + 5 * steps) % 256;
}
