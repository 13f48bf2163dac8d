// An error is the residual's squared length. Once it is zero, further iterations change nothing.

#include <ferrule.h>

kernel void advance(global float* x, global float* residual, global const float* direction, global const float* product,
                    global const float* error, global const float* curvature, int n) {
    int i = get_global_id(0);
    if (i >= n || *curvature == 0) return;
    float length = *error / *curvature;
    x[i] += length * direction[i];
    residual[i] -= length * product[i];
}

kernel void turn(global float* direction, global const float* residual, global const float* next_error,
                 global const float* error, int n) {
    int i = get_global_id(0);
    if (i < n && *error != 0) direction[i] = residual[i] + *next_error / *error * direction[i];
}

// On CUDA, cuBLAS does the work of the next two kernels.

kernel void multiply(global const float* matrix, global const float* vector, global float* result, int n) {
    int row = get_global_id(0);
    if (row >= n) return;
    float sum = 0;
    for (int column = 0; column < n; column++) sum += matrix[(size_t) column * n + row] * vector[column];
    result[row] = sum;
}

// It runs as one group of DOT_GROUP work items, a number that comes from ConjugateGradients.java.
kernel void dot_product(global const float* left, global const float* right, global float* result, int n) {
    local float sums[DOT_GROUP];
    float sum = 0;
    for (int i = get_local_id(0); i < n; i += DOT_GROUP) sum += left[i] * right[i];
    sum = group_sum(sum, sums);
    if (get_local_id(0) == 0) *result = sum;
}
