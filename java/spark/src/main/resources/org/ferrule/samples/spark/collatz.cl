#include <stdint.h>
#include <ferrule.h>

kernel void count_steps(global const int64_t* starts, global int* steps, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    int count = 0;
    for (int64_t x = starts[i]; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) count++;
    steps[i] = count;
}
