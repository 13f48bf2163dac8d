// The first pass of a reduction or a scan: each group combines its run of the input.

#ifdef KEEPS_ELEMENTS
// A lambda must run once for each index, so a scan's second pass reads its elements from the output.
#define KEPT_PARAMETER , ARRAY(Element, kept)
#else
#define KEPT_PARAMETER
#endif

kernel void IN_GROUPS reduce_runs(INPUT_PARAMETERS, int64 run_length, GLOBAL char* totals KEPT_PARAMETER) {
    SHARED Value room[ROOM];
#if !COMMUTES
    SHARED Element tile[PADDED_TILE];
#endif
    Value total = identity(INPUT);
    FOR_EACH_TILE(count, run_length) {
        Element own[ITEMS];
        load_tile(own, first, length, INPUT);
#ifdef KEEPS_ELEMENTS
        store_striped(ELEMENTS(Element, kept) + first, own, length);
#endif
#if COMMUTES
        FOR_EACH_PLACE(STRIPED, length, total = combine(total, value_of(own[k], first + place), INPUT))
#else
        to_blocked(own, tile);
        total = combine(total, combine_group(combine_blocked(own, first, length, INPUT), room, INPUT), INPUT);
#endif
    }
#if COMMUTES
    total = combine_group(total, room, INPUT);
#endif
    if (ITEM == 0) ((GLOBAL Value*) totals)[group_id(0)] = total;
}
