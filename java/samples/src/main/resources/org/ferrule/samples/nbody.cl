// Body and SOFTENING come from NBody.java.

#include <ferrule.h>

kernel void accelerate(global Body* bodies, float dt, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float3 pull = make_float3(0, 0, 0);
    for (int j = 0; j < n; j++) {
        float3 way = bodies[j].position - bodies[i].position;
        float inverse = rsqrt(dot(way, way) + SOFTENING);
        pull += bodies[j].mass * inverse * inverse * inverse * way;
    }
    bodies[i].velocity += dt * pull;
}

kernel void move(global Body* bodies, float dt, int n) {
    int i = get_global_id(0);
    if (i < n) bodies[i].position += dt * bodies[i].velocity;
}
