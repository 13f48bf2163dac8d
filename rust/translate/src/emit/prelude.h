// Java's arithmetic, atomics and failures, for kernels that Ferrule has translated from Java into CUDA C or OpenCL C.

// What differs between the two languages.

#ifdef __CUDACC__

typedef unsigned int uint32;
typedef long long int64;
typedef unsigned long long uint64;

#define BY_LANGUAGE(cuda, opencl) cuda
#define HELPER static __device__ __forceinline__
#define RARELY_CALLED static __device__ __noinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define BARRIER __syncthreads()

#define ALONG(vector, dimension) ((int) ((dimension) == 0 ? vector.x : (dimension) == 1 ? vector.y : vector.z))
#define local_id(dimension) ALONG(threadIdx, dimension)
#define group_id(dimension) ALONG(blockIdx, dimension)
#define group_size(dimension) ALONG(blockDim, dimension)
#define group_count(dimension) ALONG(gridDim, dimension)
#define global_id(dimension) int_add(int_mul(group_id(dimension), group_size(dimension)), local_id(dimension))

#define float_to_bits __float_as_int
#define bits_to_float __int_as_float
#define double_to_bits __double_as_longlong
#define bits_to_double __longlong_as_double
#define int_bit_count(a) ((int) __popc(a))
#define long_bit_count(a) ((int) __popcll(a))
#define int_leading_zeros(a) ((int) __clz(a))
#define long_leading_zeros(a) ((int) __clzll(a))

#else

// The option -w would do the same, but with NVIDIA's driver 580 later builds in the process can then lose their warnings too.
#pragma clang diagnostic ignored "-Weverything"

typedef uint uint32;
typedef long int64;
typedef ulong uint64;

#ifdef HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef HAS_LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifndef RELAX_ROUNDING
#pragma OPENCL FP_CONTRACT OFF
#elif __clang_major__ >= 5
// By default Clang fuses only within one expression, but a translated product often has a variable of its own.
#pragma clang fp contract(fast)
#endif

// When Intel's compiler for processors runs several work items in one vector, it loads from a private array even on a path that
// none of them takes. The index is then undefined, and the process can crash.
#ifdef cl_intel_vec_len_hint
#define WITH_PRIVATE_ARRAYS __attribute__((intel_vec_len_hint(1)))
#else
#define WITH_PRIVATE_ARRAYS
#endif

#define BY_LANGUAGE(cuda, opencl) opencl
#define HELPER static inline
#define RARELY_CALLED static
#define GLOBAL global
#define LOCAL local
#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define local_id(dimension) ((int) get_local_id(dimension))
#define group_id(dimension) ((int) get_group_id(dimension))
#define group_size(dimension) ((int) get_local_size(dimension))
#define group_count(dimension) ((int) get_num_groups(dimension))
#define global_id(dimension) ((int) get_global_id(dimension))

#define float_to_bits(a) as_int((float) (a))
#define bits_to_float(a) as_float((int) (a))
#define double_to_bits(a) as_long((double) (a))
#define bits_to_double(a) as_double((long) (a))
#define int_bit_count(a) ((int) popcount((int) (a)))
#define long_bit_count(a) ((int) popcount((long) (a)))
#define int_leading_zeros(a) ((int) clz((int) (a)))
#define long_leading_zeros(a) ((int) clz((long) (a)))

#endif

// Integers. Java's wrap around, and a shift takes only the low bits of its distance. A remainder is taken of the
// divisor's magnitude, because a processor traps on MIN_INT % -1.

#define MIN_INT (-2147483647 - 1)
#define MIN_LONG (-(int64) 9223372036854775807 - 1)
#define is_index(index, length) ((uint32) (index) < (uint32) (length))

// NVIDIA's assembler takes the result of PTX's abs for a number that is not negative, which is wrong for MIN_INT. Its compiler makes
// an abs of any choice between a and -a, unless it cannot see the negation.
#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
HELPER int int_neg(int a) { asm("neg.s32 %0, %0;" : "+r"(a)); return a; }
HELPER int64 long_neg(int64 a) { asm("neg.s64 %0, %0;" : "+l"(a)); return a; }
#else
HELPER int int_neg(int a) { return (int) (0 - (uint32) a); }
HELPER int64 long_neg(int64 a) { return (int64) (0 - (uint64) a); }
#endif

#define INTEGER_HELPERS(name, T, U, BITS)                                                     \
    HELPER T name##_add(T a, T b) { return (T) ((U) a + (U) b); }                             \
    HELPER T name##_sub(T a, T b) { return (T) ((U) a - (U) b); }                             \
    HELPER T name##_mul(T a, T b) { return (T) ((U) a * (U) b); }                             \
    HELPER T name##_abs(T a) { return a < 0 ? name##_neg(a) : a; }                            \
    HELPER T name##_div(T a, T b) { return b == -1 ? name##_neg(a) : a / b; }                 \
    HELPER T name##_rem(T a, T b) { return a % name##_abs(b); }                               \
    HELPER T name##_shl(T a, int distance) { return (T) ((U) a << (distance & (BITS - 1))); } \
    HELPER T name##_shr(T a, int distance) { return a >> (distance & (BITS - 1)); }           \
    HELPER T name##_ushr(T a, int distance) { return (T) ((U) a >> (distance & (BITS - 1))); } \
    HELPER T name##_min(T a, T b) { return a < b ? a : b; }                                   \
    HELPER T name##_max(T a, T b) { return a > b ? a : b; }                                   \
    HELPER int name##_order(T a, T b, int if_nan) { return (a > b) - (a < b); }               \
    HELPER int name##_trailing_zeros(T a) { return name##_bit_count(~a & name##_sub(a, 1)); }

INTEGER_HELPERS(int, int, uint32, 32)
INTEGER_HELPERS(long, int64, uint64, 64)

// Floating point. Java's min and max keep a NaN and tell the zeros apart, and a conversion to an integer saturates. The
// conversions have no branches, since NVIDIA's OpenCL compiler starts no later load before a branch is decided.

// PoCL's floor, ceil and rint convert their argument to an int. For a large constant, its compiler then drops the code around.
#define WHOLE_NUMBER(name, T, function, FIRST_WHOLE) \
    HELPER T name(T a) { return BY_LANGUAGE(function(a), fabs(a) < FIRST_WHOLE ? function(a) : a); }

#define FLOAT_HELPERS(T, FIRST_WHOLE)                                                                         \
    WHOLE_NUMBER(T##_floor, T, floor, FIRST_WHOLE)                                                            \
    WHOLE_NUMBER(T##_ceil, T, ceil, FIRST_WHOLE)                                                              \
    WHOLE_NUMBER(T##_rint, T, rint, FIRST_WHOLE)                                                              \
    HELPER T T##_add(T a, T b) { return a + b; }                                                              \
    HELPER T T##_min(T a, T b) {                                                                              \
        return a == b ? bits_to_##T(T##_to_bits(a) | T##_to_bits(b)) : a < b || a != a ? a : b;               \
    }                                                                                                         \
    HELPER T T##_max(T a, T b) {                                                                              \
        return a == b ? bits_to_##T(T##_to_bits(a) & T##_to_bits(b)) : a > b || a != a ? a : b;               \
    }                                                                                                         \
    HELPER T T##_pow(T a, T b) { return fabs(a) == 1 && !isfinite(b) ? b - b : pow(a, b); }                   \
    HELPER int T##_order(T a, T b, int if_nan) { return a > b ? 1 : a == b ? 0 : a < b ? -1 : if_nan; }       \
    HELPER int T##_to_int(T a) {                                                                              \
        const float end = 2147483648.0f;                                                                      \
        return (int) (fabs(a) < end ? a : 0) | (a >= end ? ~MIN_INT : 0) | (a <= -end ? MIN_INT : 0);         \
    }                                                                                                         \
    HELPER int64 T##_to_long(T a) {                                                                           \
        const float end = 9223372036854775808.0f;                                                             \
        return (int64) (fabs(a) < end ? a : 0) | (a >= end ? ~MIN_LONG : 0) | (a <= -end ? MIN_LONG : 0);     \
    }

FLOAT_HELPERS(float, 8388608.0f)
#ifdef HAS_DOUBLE
FLOAT_HELPERS(double, 4503599627370496.0)
#endif

#ifdef __CUDACC__

#define float_rem fmodf
#define double_rem fmod

#else

// PoCL's fmod has the same fault as its floor, so the remainder is computed from the digits. BITS counts those of the fraction.
#define REMAINDER(name, T, BITS, to_bits, from_bits)                                                  \
    HELPER T name(T a, T b) {                                                                         \
        if (!isfinite(a) || isnan(b) || b == 0) return NAN;                                           \
        if (fabs(a) < fabs(b)) return a;                                                              \
        uint64 x = to_bits(fabs(a)), y = to_bits(fabs(b));                                            \
        int above = int_max((int) (x >> BITS) - 1, 0), below = int_max((int) (y >> BITS) - 1, 0);     \
        uint64 divisor = y - ((uint64) below << BITS), rest = (x - ((uint64) above << BITS)) % divisor; \
        for (int left = above - below; left > 0; left -= 63 - BITS)                                   \
            rest = (rest << int_min(left, 63 - BITS)) % divisor;                                      \
        int shift = int_min(long_leading_zeros(rest) - (63 - BITS), below);                           \
        return copysign(from_bits(rest == 0 ? 0 : (rest << shift) + ((uint64) (below - shift) << BITS)), a); \
    }

REMAINDER(float_rem, float, 23, float_to_bits, bits_to_float)
#ifdef HAS_DOUBLE
REMAINDER(double_rem, double, 52, double_to_bits, bits_to_double)
#endif

#endif

#ifndef HAS_EXACT_DIVISION

// Such a device's compiler may ignore the sign of zero, as Mesa's does when it simplifies x * 0 or x + 0. So constants are hidden
// from it behind a zero that it cannot know.
#define hidden(constant) bits_to_float(float_to_bits(constant) | (int) (get_work_dim() >> 2))

HELPER float float_fma(float a, float b, float c) { return a == 0 || b == 0 ? a * b + c : fma(a, b, c); }

// It may also be a few units off in the last place of a quotient or a root, so both are computed with integers.

// Returns 24 bits of digits, such that the magnitude of a finite float other than zero is digits * 2^exponent.
HELPER uint64 float_digits(float a, int* exponent) {
    int field = float_to_bits(a) >> 23 & 255;
    int digits = (float_to_bits(a) & 0x7fffff) | (field == 0 ? 0 : 0x800000);
    int shift = int_leading_zeros(digits) - 8;
    *exponent = int_max(field, 1) - 150 - shift;
    return (uint64) (digits << shift);
}

// Returns the float nearest to digits * 2^exponent. The digits have over 25 bits, and the last is set if any were cut off.
HELPER float nearest_float(uint64 digits, int exponent) {
    int top = 63 - long_leading_zeros(digits);
    int dropped = int_min(int_max(top - 23, -149 - exponent), 63);
    uint64 kept = digits >> dropped, rest = digits - (kept << dropped), middle = (uint64) 1 << (dropped - 1);
    kept += rest > middle || (rest == middle && (kept & 1));
    return bits_to_float(top + exponent > 127 ? 0x7f800000 : (int_max(top + exponent + 126, 0) << 23) + (int) kept);
}

HELPER float float_div(float a, float b) {
    if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) return a / b;
    int above, below;
    uint64 dividend = float_digits(a, &above) << 32, divisor = float_digits(b, &below);
    uint64 quotient = dividend / divisor;
    float magnitude = nearest_float(quotient | (quotient * divisor != dividend), above - below - 32);
    return (a < 0) == (b < 0) ? magnitude : -magnitude;
}

HELPER float float_sqrt(float a) {
    if (!isfinite(a) || a <= 0) return sqrt(a);
    int exponent;
    uint64 digits = float_digits(a, &exponent);
    int shift = 34 + (exponent & 1);
    uint64 square = digits << shift, root = (uint64) sqrt((float) square);
    root = (root + square / root) / 2;
    root -= root * root > square;
    return nearest_float(root | (root * root != square), (exponent - shift) / 2);
}

#endif

// Atomic operations. Each returns the old value.

#define ATOMIC_BY_RETRY(name, T, operation, space, SPACE, bits, B, to_bits, from_bits)                        \
    HELPER T name##_atomic_##operation##_##space(SPACE T* place, T value) {                                   \
        B seen = *(volatile SPACE B*) place, expected;                                                        \
        do {                                                                                                  \
            expected = seen;                                                                                  \
            B wanted = to_bits(name##_##operation(from_bits(expected), value));                               \
            seen = bits##_atomic_compare_and_exchange_##space((SPACE B*) place, expected, wanted);            \
        } while (seen != expected);                                                                           \
        return from_bits(seen);                                                                               \
    }

#define NATIVE_ATOMIC(name, T, operation, space, SPACE, function, P) \
    HELPER T name##_atomic_##operation##_##space(SPACE T* place, T value) { return (T) function((SPACE P*) place, (P) value); }

#define COMPARE_AND_EXCHANGE(name, T, space, SPACE, function, P)                          \
    HELPER T name##_atomic_compare_and_exchange_##space(SPACE T* place, T old, T value) { \
        return (T) function((SPACE P*) place, (P) old, (P) value);                        \
    }

// CUDA's own atomic sum of floats flushes subnormal numbers to zero.
#define FLOAT_ATOMICS(T, space, SPACE, bits, B)                                             \
    BY_LANGUAGE(NATIVE_ATOMIC(T, T, add, space, SPACE, atomicAdd, T),                       \
                ATOMIC_BY_RETRY(T, T, add, space, SPACE, bits, B, T##_to_bits, bits_to_##T)) \
    ATOMIC_BY_RETRY(T, T, min, space, SPACE, bits, B, T##_to_bits, bits_to_##T)             \
    ATOMIC_BY_RETRY(T, T, max, space, SPACE, bits, B, T##_to_bits, bits_to_##T)

#define INT_ATOMICS(space, SPACE)                                                            \
    COMPARE_AND_EXCHANGE(int, int, space, SPACE, BY_LANGUAGE(atomicCAS, atomic_cmpxchg), int) \
    NATIVE_ATOMIC(int, int, add, space, SPACE, BY_LANGUAGE(atomicAdd, atomic_add), int)      \
    NATIVE_ATOMIC(int, int, min, space, SPACE, BY_LANGUAGE(atomicMin, atomic_min), int)      \
    NATIVE_ATOMIC(int, int, max, space, SPACE, BY_LANGUAGE(atomicMax, atomic_max), int)      \
    FLOAT_ATOMICS(float, space, SPACE, int, int)

#define LONG_ATOMICS(space, SPACE)                                                                \
    COMPARE_AND_EXCHANGE(long, int64, space, SPACE, BY_LANGUAGE(atomicCAS, atom_cmpxchg), uint64) \
    NATIVE_ATOMIC(long, int64, add, space, SPACE, BY_LANGUAGE(atomicAdd, atom_add), uint64)       \
    ATOMIC_BY_RETRY(long, int64, min, space, SPACE, long, int64, (int64), (int64))                \
    ATOMIC_BY_RETRY(long, int64, max, space, SPACE, long, int64, (int64), (int64))

INT_ATOMICS(in_global, GLOBAL)
INT_ATOMICS(in_local, LOCAL)
#ifdef HAS_LONG_ATOMICS
LONG_ATOMICS(in_global, GLOBAL)
LONG_ATOMICS(in_local, LOCAL)
#ifdef HAS_DOUBLE
FLOAT_ATOMICS(double, in_global, GLOBAL, long, int64)
FLOAT_ATOMICS(double, in_local, LOCAL, long, int64)
#endif
#endif

// Groups.

#define PLACE_IN_GROUP ((local_id(2) * group_size(1) + local_id(1)) * group_size(0) + local_id(0))
#define ITEMS_IN_GROUP (group_size(0) * group_size(1) * group_size(2))

#define CLEAR(array) for (int at = 0; at < (int) (sizeof array / sizeof array[0]); at++) array[at] = 0
// To unroll this loop, CUDA's compiler would divide by the group's size, which takes longer than the loop.
#define CLEAR_TOGETHER(array, length) \
    BY_LANGUAGE(_Pragma("unroll 1"), ) for (int at = PLACE_IN_GROUP; at < (int) (length); at += ITEMS_IN_GROUP) (array)[at] = 0

// A scan returns the sum of the values up to this work item's own, or the sum of all.
#ifdef __CUDACC__

#define SCRATCH_LENGTH 32
#define GROUP_SCAN(name, T)                                                                   \
    HELPER T name##_group_scan(T* scratch, T value, bool wants_total) {                       \
        int lane = PLACE_IN_GROUP % 32, warp = PLACE_IN_GROUP / 32;                           \
        int lanes = int_min(32, ITEMS_IN_GROUP - 32 * warp);                                  \
        for (int step = 1; step < 32; step *= 2) {                                            \
            T earlier = __shfl_up_sync(0xffffffffu >> (32 - lanes), value, step);             \
            if (lane >= step) value = name##_add(earlier, value);                             \
        }                                                                                     \
        if (lane == lanes - 1) scratch[warp] = value;                                         \
        BARRIER;                                                                              \
        T sum = scratch[0];                                                                   \
        for (int other = 1; other < (wants_total ? (ITEMS_IN_GROUP + 31) / 32 : warp); other++) \
            sum = name##_add(sum, scratch[other]);                                            \
        BARRIER;                                                                              \
        return wants_total ? sum : warp == 0 ? value : name##_add(sum, value);                \
    }

#else

#define SCRATCH_LENGTH 256
#define GROUP_SCAN(name, T)                                                                         \
    HELPER T name##_group_scan(local T* scratch, T value, bool wants_total) {                       \
        T total = 0;                                                                                \
        for (int start = 0; start < ITEMS_IN_GROUP; start += SCRATCH_LENGTH) {                      \
            int at = PLACE_IN_GROUP - start, count = int_min(ITEMS_IN_GROUP - start, SCRATCH_LENGTH); \
            bool takes_part = is_index(at, count);                                                  \
            if (at == 0 && start > 0) value = name##_add(total, value);                             \
            if (takes_part) scratch[at] = value;                                                    \
            BARRIER;                                                                                \
            for (int step = 1; step < SCRATCH_LENGTH; step *= 2) {                                  \
                if (takes_part && at >= step) value = name##_add(scratch[at - step], value);        \
                BARRIER;                                                                            \
                if (takes_part) scratch[at] = value;                                                \
                BARRIER;                                                                            \
            }                                                                                       \
            total = scratch[count - 1];                                                             \
            BARRIER;                                                                                \
        }                                                                                           \
        return wants_total ? total : value;                                                         \
    }

#endif

GROUP_SCAN(int, int)
GROUP_SCAN(long, int64)
GROUP_SCAN(float, float)
#ifdef HAS_DOUBLE
GROUP_SCAN(double, double)
#endif

// Failures. The log's first word counts its records, and the second has the ticket of the launch that failed last. The
// records follow, with five words each. Only a launch's first failure gets one. FailureLog.java reads them.

#define FAILURE_RECORDS 64

RARELY_CALLED void report_failure(GLOBAL int* words, int ticket, int origin, int check, int first, int second) {
    if (BY_LANGUAGE(atomicExch, atomic_xchg)(&words[1], ticket) == ticket) return;
    int slot = BY_LANGUAGE(atomicAdd, atomic_add)(&words[0], words[0] <= FAILURE_RECORDS);
    if (slot >= FAILURE_RECORDS) return;
    GLOBAL int* record = &words[2 + 5 * slot];
    record[0] = ticket;
    record[1] = origin;
    record[2] = check;
    record[3] = first;
    record[4] = second;
}

#define REPORT(check, first, second) report_failure(failures, ticket, origin, first_check + (check), first, second)
#define FAIL(check, first, second) { REPORT(check, first, second); return; }
#define CHECK_INDEX(check, index, length) if (!is_index(index, length)) FAIL(check, index, length)

// In a kernel with barriers, a failed work item goes on to the next barrier, and there its whole group returns.
#define FAIL_AT_BARRIER(check, first, second) { REPORT(check, first, second); has_failed = true; }

#ifdef __CUDACC__

#define TRACK_FAILURES bool has_failed = false
#define BARRIER_OR_RETURN { if (__syncthreads_or(has_failed)) return; has_failed = false; }

#else

// The shared word names the barrier, because a work item may fail and set it while another has yet to read it for the barrier
// before. The numbers are odd, so none is the zero that the word starts with.
#define TRACK_FAILURES                                  \
    volatile local uint failed_before;                  \
    uint barrier_number = 1;                            \
    bool has_failed = false;                            \
    if (PLACE_IN_GROUP == 0) failed_before = 0;         \
    BARRIER

#define BARRIER_OR_RETURN                               \
    {                                                   \
        barrier_number += 2;                            \
        if (has_failed) failed_before = barrier_number; \
        BARRIER;                                        \
        if (failed_before == barrier_number) return;    \
        has_failed = false;                             \
    }

#endif
