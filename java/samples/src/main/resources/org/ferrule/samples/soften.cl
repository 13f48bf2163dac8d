#include <ferrule.h>

kernel void soften(global float* values, int n) {
    int i = get_global_id(0);
    if (i < n) values[i] = tanh(values[i]);
}
