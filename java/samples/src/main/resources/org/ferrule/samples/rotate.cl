kernel void turn(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, float angle, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 middle = (float2) (width, height) / 2;
    float2 way = (float2) (x, y) + 0.5f - middle;
    float2 from = middle + cos(angle) * way + sin(angle) * (float2) (way.y, -way.x);
    write_imagef(out, (int2) (x, y), read_imagef(in, sampler, from));
}
