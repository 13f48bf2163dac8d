// CUB's side of the benchmark of algorithms. Rival.java describes what it reads and prints.

#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::cerr << cudaGetErrorString(status) << std::endl;
        std::exit(1);
    }
}

template <class T>
static T* allocate(size_t count) {
    T* memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

// The mixer of SplitMix64.
__global__ void fill(int n, int* ints, float* a, float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned long long bits = (i + 1ull) * 0x9E3779B97F4A7C15ull;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ull;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBull;
    ints[i] = bits >> 16;
    a[i] = (bits >> 40) * 0x1p-24f;
    b[i] = 1 - a[i];
}

struct Product {
    const float *a, *b;
    __device__ float operator()(int i) const { return a[i] * b[i]; }
};

struct IsSmall {
    __device__ bool operator()(float x) const { return x < 0.5f; }
};

int main() {
    const int most = 1 << 28;
    int n = 0, *ints = allocate<int>(most), *keys = allocate<int>(most), *spare_keys = allocate<int>(most);
    int *values = allocate<int>(most), *spare_values = allocate<int>(most), *result = allocate<int>(256), *host;
    float *a = allocate<float>(most), *b = allocate<float>(most), *floats = (float*) keys;
    const size_t scratch_bytes = 256 << 20;
    size_t bytes;
    char* scratch = allocate<char>(scratch_bytes);
    check(cudaMallocHost(&host, sizeof(int)));
    fill<<<most / 256, 256>>>(most, ints, a, b);

    auto read = [&](cudaError_t status) {
        check(status);
        return cudaMemcpyAsync(host, result, sizeof(int), cudaMemcpyDeviceToHost);
    };
    std::map<std::string, std::function<cudaError_t()>> works = {
        {"sum", [&] { return read(cub::DeviceReduce::Sum(scratch, bytes, a, (float*) result, n)); }},
        {"reduce a product", [&] {
            thrust::counting_iterator<int> indices(0);
            return read(cub::DeviceReduce::TransformReduce(
                scratch, bytes, indices, (float*) result, n, cuda::std::plus<float>(), Product{a, b}, 0.0f));
        }},
        {"scan ints", [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, ints, keys, n); }},
        {"scan floats", [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, a, floats, n); }},
        {"filter", [&] { return read(cub::DeviceSelect::If(scratch, bytes, a, floats, result, n, IsSmall())); }},
        {"histogram", [&] { return cub::DeviceHistogram::HistogramEven(scratch, bytes, a, result, 257, 0.0f, 1.0f, n); }},
        {"sort", [&] {
            cub::DoubleBuffer<int> both(keys, spare_keys);
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, both, n);
        }},
        {"sort pairs", [&] {
            cub::DoubleBuffer<int> both(keys, spare_keys), both_values(values, spare_values);
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, both, both_values, n);
        }},
    };

    int repeats;
    for (std::string name; std::cin >> n >> repeats >> std::ws && std::getline(std::cin, name);) {
        std::vector<double> micros;
        while (works.count(name) && (int) micros.size() < repeats) {
            if (name.find("sort") == 0) check(cudaMemcpyAsync(keys, ints, n * sizeof(int), cudaMemcpyDeviceToDevice));
            check(cudaStreamSynchronize(0));
            bytes = scratch_bytes;
            auto start = std::chrono::steady_clock::now();
            check(works[name]());
            check(cudaStreamSynchronize(0));
            micros.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
        }
        std::sort(micros.begin(), micros.end());
        std::cout << (micros.empty() ? "NaN" : std::to_string(micros[repeats / 2])) << std::endl;
    }
}
