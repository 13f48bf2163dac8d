// Lets one text compile as OpenCL C and as CUDA C++, by giving CUDA the names of OpenCL C. docs/sources.md lists them.
// Include it after any other header, since it makes macros of common words such as `local`.
#pragma once

#ifdef __CUDACC__

#include <float.h>
#include <limits.h>
#include <math.h>

// CUDA's own macros for these two expand to the plain words that are defined next.
#undef __global__
#undef __constant__
#define __global__ __attribute__((__global__))
#define __constant__ __attribute__((__constant__))

#define kernel extern "C" __global__
#define global
#define constant const
#define local __shared__
#define restrict __restrict__
#define local_pointer
#define device_helper static __device__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;

#define FERRULE_INLINE static __device__ __forceinline__
#define FERRULE_AXIS(vector) (size_t) (axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z)
FERRULE_INLINE size_t get_local_id(uint axis) { return FERRULE_AXIS(threadIdx); }
FERRULE_INLINE size_t get_local_size(uint axis) { return FERRULE_AXIS(blockDim); }
FERRULE_INLINE size_t get_group_id(uint axis) { return FERRULE_AXIS(blockIdx); }
FERRULE_INLINE size_t get_num_groups(uint axis) { return FERRULE_AXIS(gridDim); }
FERRULE_INLINE size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
FERRULE_INLINE size_t get_global_id(uint axis) { return get_group_id(axis) * get_local_size(axis) + get_local_id(axis); }

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };
FERRULE_INLINE void barrier(int) { __syncthreads(); }
FERRULE_INLINE void mem_fence(int) { __threadfence(); }

#define FERRULE_ATOMIC(T, name, function) \
    FERRULE_INLINE T name(volatile T* at, T value) { return function((T*) at, value); }
#define FERRULE_ATOMICS(T) \
    FERRULE_ATOMIC(T, atomic_add, atomicAdd) FERRULE_ATOMIC(T, atomic_sub, atomicSub) \
    FERRULE_ATOMIC(T, atomic_min, atomicMin) FERRULE_ATOMIC(T, atomic_max, atomicMax) \
    FERRULE_ATOMIC(T, atomic_and, atomicAnd) FERRULE_ATOMIC(T, atomic_or, atomicOr) \
    FERRULE_ATOMIC(T, atomic_xor, atomicXor) FERRULE_ATOMIC(T, atomic_xchg, atomicExch) \
    FERRULE_INLINE T atomic_inc(volatile T* at) { return atomic_add(at, T(1)); } \
    FERRULE_INLINE T atomic_dec(volatile T* at) { return atomic_sub(at, T(1)); } \
    FERRULE_INLINE T atomic_cmpxchg(volatile T* at, T expected, T value) { return atomicCAS((T*) at, expected, value); }
FERRULE_ATOMICS(int)
FERRULE_ATOMICS(uint)
FERRULE_ATOMIC(float, atomic_xchg, atomicExch)

#define M_PI_F 3.14159265f
template <class T> FERRULE_INLINE T clamp(T value, T low, T high) { return min(max(value, low), high); }
template <class T> FERRULE_INLINE T mad(T a, T b, T c) { return a * b + c; }
template <class T, class Share> FERRULE_INLINE T mix(T a, T b, Share share) { return a + (b - a) * share; }
FERRULE_INLINE int popcount(uint bits) { return __popc(bits); }
FERRULE_INLINE int clz(uint bits) { return __clz(bits); }
template <class To, class From>
FERRULE_INLINE To ferrule_as(From from) {
    static_assert(sizeof(To) == sizeof(From), "as_int and its like take a value of the same size");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
#define as_int(value) ferrule_as<int>(value)
#define as_uint(value) ferrule_as<uint>(value)
#define as_float(value) ferrule_as<float>(value)

// Arithmetic on vectors of floats, lane by lane. EACH lists an expression for each lane of a and b.
#define FERRULE_EACH2(a, sign, b) a(x) sign b(x), a(y) sign b(y)
#define FERRULE_EACH3(a, sign, b) FERRULE_EACH2(a, sign, b), a(z) sign b(z)
#define FERRULE_EACH4(a, sign, b) FERRULE_EACH3(a, sign, b), a(w) sign b(w)
#define FERRULE_LEFT(lane) left.lane
#define FERRULE_RIGHT(lane) right.lane
#define FERRULE_SCALAR(lane) scalar
#define FERRULE_OPERATOR(T, EACH, sign) \
    FERRULE_INLINE T operator sign(T left, T right) { return {EACH(FERRULE_LEFT, sign, FERRULE_RIGHT)}; } \
    FERRULE_INLINE T operator sign(T left, float scalar) { return {EACH(FERRULE_LEFT, sign, FERRULE_SCALAR)}; } \
    FERRULE_INLINE T operator sign(float scalar, T right) { return {EACH(FERRULE_SCALAR, sign, FERRULE_RIGHT)}; } \
    template <class Right> FERRULE_INLINE T& operator sign##=(T& left, Right right) { return left = left sign right; }
#define FERRULE_VECTOR(T, EACH, sum) \
    FERRULE_OPERATOR(T, EACH, +) FERRULE_OPERATOR(T, EACH, -) FERRULE_OPERATOR(T, EACH, *) FERRULE_OPERATOR(T, EACH, /) \
    FERRULE_INLINE T operator-(T right) { return -1.0f * right; } \
    FERRULE_INLINE float dot(T left, T right) { T lanes = left * right; return sum; } \
    FERRULE_INLINE float length(T vector) { return sqrtf(dot(vector, vector)); } \
    FERRULE_INLINE T normalize(T vector) { return dot(vector, vector) == 0 ? vector : vector / length(vector); }
FERRULE_VECTOR(float2, FERRULE_EACH2, lanes.x + lanes.y)
FERRULE_VECTOR(float3, FERRULE_EACH3, lanes.x + lanes.y + lanes.z)
FERRULE_VECTOR(float4, FERRULE_EACH4, lanes.x + lanes.y + lanes.z + lanes.w)

#define FERRULE_OVERLOADED FERRULE_INLINE

#else

#define local_pointer local
#define device_helper static

// C++ would read OpenCL's (float2) (x, y) as a cast of y, so vectors are made by CUDA's names.
#define make_int2(x, y) ((int2) ((int) (x), (int) (y)))
#define make_int3(x, y, z) ((int3) ((int) (x), (int) (y), (int) (z)))
#define make_int4(x, y, z, w) ((int4) ((int) (x), (int) (y), (int) (z), (int) (w)))
#define make_uint2(x, y) ((uint2) ((uint) (x), (uint) (y)))
#define make_uint3(x, y, z) ((uint3) ((uint) (x), (uint) (y), (uint) (z)))
#define make_uint4(x, y, z, w) ((uint4) ((uint) (x), (uint) (y), (uint) (z), (uint) (w)))
#define make_float2(x, y) ((float2) ((float) (x), (float) (y)))
#define make_float3(x, y, z) ((float3) ((float) (x), (float) (y), (float) (z)))
#define make_float4(x, y, z, w) ((float4) ((float) (x), (float) (y), (float) (z), (float) (w)))

#define FERRULE_OVERLOADED static inline __attribute__((overloadable, always_inline, unused))

#endif

// Every work item of a group of one dimension must call these. `scratch` is a local array with an element for each.
// group_scan returns the sum of the values up to and including the caller's, and group_sum that of all values.
#define FERRULE_GROUP(T) \
    FERRULE_OVERLOADED T group_scan(T value, local_pointer T* scratch) { \
        size_t own = get_local_id(0); \
        for (size_t reach = 1; reach < get_local_size(0); reach *= 2) { \
            scratch[own] = value; \
            barrier(CLK_LOCAL_MEM_FENCE); \
            if (own >= reach) value += scratch[own - reach]; \
            barrier(CLK_LOCAL_MEM_FENCE); \
        } \
        return value; \
    } \
    FERRULE_OVERLOADED T group_sum(T value, local_pointer T* scratch) { \
        value = group_scan(value, scratch); \
        scratch[get_local_id(0)] = value; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        value = scratch[get_local_size(0) - 1]; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return value; \
    }
FERRULE_GROUP(int)
FERRULE_GROUP(uint)
FERRULE_GROUP(long)
FERRULE_GROUP(ulong)
FERRULE_GROUP(float)
#if defined(__CUDACC__) || defined(cl_khr_fp64)
FERRULE_GROUP(double)
#endif
