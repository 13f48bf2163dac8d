// An error is the residual's squared length. Once it is zero, further iterations change nothing.

__global__ void advance(float* x, float* residual, const float* direction, const float* product,
                        const float* error, const float* curvature, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || *curvature == 0) return;
    float length = *error / *curvature;
    x[i] += length * direction[i];
    residual[i] -= length * product[i];
}

__global__ void turn(float* direction, const float* residual, const float* next_error, const float* error, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && *error != 0) direction[i] = residual[i] + *next_error / *error * direction[i];
}
