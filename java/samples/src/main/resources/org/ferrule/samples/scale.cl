#include <ferrule.h>

kernel void scale(float factor, global float* x, int n) {
    int i = get_global_id(0);
    if (i < n) x[i] *= factor;
}
