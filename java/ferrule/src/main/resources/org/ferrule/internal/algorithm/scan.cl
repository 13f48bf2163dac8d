// The second pass of a scan. Each group starts from the totals of the runs before its own.

kernel void IN_GROUPS scan_runs(
        INPUT_PARAMETERS, int64 run_length, GLOBAL const char* totals, ARRAY(const Element, from), ARRAY(Element, to),
        int is_exclusive) {
    SHARED Value room[ROOM];
    SHARED Element tile[PADDED_TILE];
    Value carry = combine_runs((GLOBAL const Value*) totals, RUN_FROM_END, room, INPUT);
#if COMMUTES
    if (is_exclusive) carry = combine((Value) POSITIVE_ZERO, carry, INPUT);
#endif
    FOR_EACH_TILE_OF(RUN_FROM_END, count, run_length) {
        GLOBAL const Element* elements = ELEMENTS(const Element, from) + first;
        Element own[ITEMS] = {0};
        FOR_EACH_PLACE(STRIPED, length, own[k] = elements[place])
        to_blocked(own, tile);
        Value total, before = scan_group(combine_blocked(own, first, length, INPUT), &total, room, INPUT);
        scan_blocked(own, combine(carry, before, INPUT), length, is_exclusive, INPUT);
        store_blocked(ELEMENTS(Element, to) + first, own, length, tile);
        carry = combine(carry, total, INPUT);
    }
}
