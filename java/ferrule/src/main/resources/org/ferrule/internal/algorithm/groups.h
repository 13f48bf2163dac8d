// What all algorithms share. Their text is CUDA C and OpenCL C at once, and follows the translator's prelude.
//
// A group has GROUP work items, and works on one tile at a time: ITEMS elements for each of them. Most kernels give each group a
// run of consecutive tiles. On a processor GROUP is 1, and the same text is a plain loop over a long run.

#define TILE (GROUP * ITEMS)
#define ITEM local_id(0)
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")

#ifdef __CUDACC__
#define kernel extern "C" __global__
#define IN_GROUPS __launch_bounds__(GROUP, RESIDENT_GROUPS)
#else
#define IN_GROUPS WITH_PRIVATE_ARRAYS __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

#if GROUP == 1
// A work item that is alone shares nothing, and the compiler can keep a private array in registers.
#undef ITEM
#undef LOCAL
#undef SHARED
#undef BARRIER
#define ITEM 0
#define LOCAL
#define SHARED
#define BARRIER
#define INCREMENT_SHARED(place) ++*(place)
#else
#define INCREMENT_SHARED(place) int_atomic_add_in_local(place, 1)
#endif

#ifdef HAS_EXACT_DIVISION
#define POSITIVE_ZERO 0.0f
#define NEGATIVE_ZERO -0.0f
#else
#define POSITIVE_ZERO hidden(0.0f)
#define NEGATIVE_ZERO hidden(bits_to_float(MIN_INT))
#endif

// OpenCL can pass a slice only if it is aligned. So a user's array arrives as an earlier start and the bytes to skip.
#define ARRAY(T, name) GLOBAL T* name##_start, int name##_skip
#define ELEMENTS(T, name) ((GLOBAL T*) ((GLOBAL char*) name##_start + name##_skip))

// Runs a statement for each tile of this group's run, with the index of its `first` element and its `length`.
#define FOR_EACH_TILE(count, run_length) FOR_EACH_TILE_OF(group_id(0), count, run_length)

// A second pass takes the runs from the last to the first, since the end of the input is still in the cache.
#define RUN_FROM_END (group_count(0) - 1 - group_id(0))

#define FOR_EACH_TILE_OF(run, count, run_length)                                                \
    int length;                                                                                 \
    for (int64 first = (run) * run_length, end = long_min(first + run_length, count);           \
         (length = long_min(end - first, TILE)) > 0; first += TILE)

// The places in a tile of a work item's elements. Memory is fastest where neighbouring work items have neighbouring elements, which
// is called striped. To combine elements in their order, each work item needs consecutive ones, which is called blocked.
#define STRIPED(k) ((k) * GROUP + ITEM)
#define BLOCKED(k) (ITEM * ITEMS + (k))

// Runs a statement for each `k` whose `place` is within a tile's length. In a whole tile no branch lies between them, so their loads
// are all under way at once.
#define FOR_EACH_PLACE(ARRANGED, length, statement)     \
    if ((length) == TILE) {                             \
        UNROLLED for (int k = 0; k < ITEMS; k++) {      \
            int place = ARRANGED(k);                    \
            statement;                                  \
        }                                               \
    } else {                                            \
        UNROLLED for (int k = 0; k < ITEMS; k++) {      \
            int place = ARRANGED(k);                    \
            if (place < (length)) statement;            \
        }                                               \
    }
