// Running sums of integers of up to 32 bits that read the input only once, by Merrill and Garland's decoupled look-back.
//
// Each group has one tile. It publishes the tile's sum, and then adds up what earlier tiles have published, back to one that knows
// the sum of everything up to itself. That needs earlier groups to go on while a later one waits, which CUDA's scheduler grants.
// The order of the additions varies, so it would not do for floating point.

// A state has one of these in its high word and a sum in its low word, so that one load gets both.
enum { UNKNOWN, SUM_OF_TILE, SUM_FROM_START };

// Asking more often only slows down the stores that a group is waiting for. On an H100, a pause of 100 costs a twentieth more.
#define PAUSE_NANOS 800

HELPER void publish(uint64* state, uint64 meaning, uint32 sum) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(state), "l"(meaning << 32 | sum) : "memory");
}

// One warp calls this, and each lane looks at one earlier tile.
HELPER uint32 sum_before(const uint64* states, int tile) {
    uint32 sum = 0;
    for (int other = tile - 1 - ITEM;; other -= 32) {
        uint64 state = (uint64) SUM_FROM_START << 32;
        do {
            __nanosleep(PAUSE_NANOS);
            if (other >= 0) asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(state) : "l"(states + other) : "memory");
        } while (__any_sync(~0u, state >> 32 == UNKNOWN));
        uint32 ends = __ballot_sync(~0u, state >> 32 == SUM_FROM_START);
        uint32 part = (ends & ((1u << ITEM) - 1)) == 0 ? (uint32) state : 0;
        UNROLLED for (int distance = 16; distance > 0; distance /= 2) part += __shfl_xor_sync(~0u, part, distance);
        sum += part;
        if (ends != 0) return sum;
    }
}

kernel void IN_GROUPS scan_in_one_pass(INPUT_PARAMETERS, uint64* states, ARRAY(Element, to), int is_exclusive) {
    SHARED Value room[ROOM], carry;
    SHARED Element tile[PADDED_TILE];
    int64 first = (int64) group_id(0) * TILE;
    int length = long_min(count - first, TILE);
    Element own[ITEMS];
    load_tile(own, first, length, INPUT);
    to_blocked(own, tile);
    Value total, before = scan_group(combine_blocked(own, first, length, INPUT), &total, room, INPUT);
    if (ITEM < 32) {
        if (ITEM == 0) publish(states + group_id(0), SUM_OF_TILE, total);
        Value earlier = sum_before(states, group_id(0));
        if (ITEM == 0) {
            publish(states + group_id(0), SUM_FROM_START, earlier + total);
            carry = earlier;
        }
    }
    BARRIER;
    // Reading the elements again frees their registers during the wait, so that more groups can be resident.
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = tile[PADDED(BLOCKED(k))];
    scan_blocked(own, carry + before, length, is_exclusive, INPUT);
    store_blocked(ELEMENTS(Element, to) + first, own, length, tile);
}
