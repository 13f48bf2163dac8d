// Body and SOFTENING come from NBody.java.

__device__ float3 plus(float3 a, float factor, float3 b) {
    return make_float3(a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z);
}

__global__ void accelerate(Body* bodies, float dt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float3 pull = make_float3(0, 0, 0);
    for (int j = 0; j < n; j++) {
        float3 way = plus(bodies[j].position, -1, bodies[i].position);
        float inverse = rsqrtf(way.x * way.x + way.y * way.y + way.z * way.z + SOFTENING);
        pull = plus(pull, bodies[j].mass * inverse * inverse * inverse, way);
    }
    bodies[i].velocity = plus(bodies[i].velocity, dt, pull);
}

__global__ void move(Body* bodies, float dt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) bodies[i].position = plus(bodies[i].position, dt, bodies[i].velocity);
}
