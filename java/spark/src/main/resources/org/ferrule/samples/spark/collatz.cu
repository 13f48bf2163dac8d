__global__ void count_steps(const long long* starts, int* steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int count = 0;
    for (long long x = starts[i]; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) count++;
    steps[i] = count;
}
