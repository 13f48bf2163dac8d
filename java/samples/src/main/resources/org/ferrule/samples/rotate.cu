__global__ void turn(cudaTextureObject_t in, cudaSurfaceObject_t out, float angle, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float right = x + 0.5f - width / 2.0f, down = y + 0.5f - height / 2.0f;
    float c = cosf(angle), s = sinf(angle);
    float4 pixel = tex2D<float4>(in, width / 2.0f + c * right + s * down, height / 2.0f + c * down - s * right);
    // A surface takes the bytes as they are stored, at a column that counts bytes.
    uchar4 bytes = make_uchar4(rintf(255 * pixel.x), rintf(255 * pixel.y), rintf(255 * pixel.z), rintf(255 * pixel.w));
    surf2Dwrite(bytes, out, x * sizeof(uchar4), y);
}
