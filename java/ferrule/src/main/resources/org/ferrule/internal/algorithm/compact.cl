// The second pass of a selection. It writes the indices that mark.cl has marked, or with ITEM_WORDS the elements at those indices.

#ifdef ITEM_WORDS
#define COMPACTED_PARAMETERS ARRAY(const Word, from), GLOBAL Word* to
#define SELECTED(index) ELEMENTS(const Item, from)[index]
#else
typedef int Item;
#define COMPACTED_PARAMETERS GLOBAL int* to
#define SELECTED(index) (int) (index)
#endif

// It writes no more than `most` of them.
kernel void IN_GROUPS compact(
        int64 count, int64 run_length, GLOBAL const char* totals, GLOBAL const unsigned short* masks, int most,
        COMPACTED_PARAMETERS) {
    SHARED Value room[ROOM];
    SHARED unsigned short places[TILE];
    int written = combine_runs((GLOBAL const Value*) totals, RUN_FROM_END, room, INPUT);
    FOR_EACH_TILE_OF(RUN_FROM_END, count, run_length) {
        int mask = BLOCKED(0) < length ? masks[first / ITEMS + ITEM] : 0;
        Value total, next = scan_group(int_bit_count(mask), &total, room, INPUT);
        for (; mask != 0; mask &= mask - 1) places[next++] = BLOCKED(int_trailing_zeros(mask));
        BARRIER;
        int taken = int_min(total, most - written);
#if GROUP == 1
        for (int at = 0; at < taken; at++) ((GLOBAL Item*) to)[written + at] = SELECTED(first + places[at]);
#else
        // The compiler may not move a load before a store, so each work item is told to start several loads first.
        enum { LOADS = sizeof(Item) <= 8 ? ITEMS : 1 };
        for (int start = ITEM; start < taken; start += LOADS * GROUP) {
            Item items[LOADS];
            UNROLLED for (int k = 0; k < LOADS; k++) {
                if (start + k * GROUP < taken) items[k] = SELECTED(first + places[start + k * GROUP]);
            }
            UNROLLED for (int k = 0; k < LOADS; k++) {
                if (start + k * GROUP < taken) ((GLOBAL Item*) to + written + start)[k * GROUP] = items[k];
            }
        }
#endif
        written += total;
    }
}
