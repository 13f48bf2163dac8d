// NVRTC cannot compile CUDA's own cuda.h, which declares functions of the host. Device code needs only these parts.
#pragma once
#include <stdint.h>

#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef struct alignas(CUDA_VERSION >= 13000 ? 128 : 64) CUtensorMap_st { uint64_t opaque[16]; } CUtensorMap;
