// The second pass of a scan. Each group starts from the totals of the runs before its own.

kernel void IN_GROUPS scan_runs(
        INPUT_PARAMETERS, int64 run_length, GLOBAL const char* totals, ARRAY(const Element, from), ARRAY(Element, to),
        int is_exclusive) {
    SHARED Value room[ROOM];
    Value carry = combine_runs((GLOBAL const Value*) totals, RUN_FROM_END, room, INPUT);
#if COMMUTES
    if (is_exclusive) carry = combine((Value) POSITIVE_ZERO, carry, INPUT);
#endif
#if GROUP == 1
    // A work item that is alone has no use for the total of a tile, and is faster without it.
    int64 first = RUN_FROM_END * run_length, length = long_min(run_length, count - first);
    GLOBAL const Element* source = ELEMENTS(const Element, from) + first;
    GLOBAL Element* target = ELEMENTS(Element, to) + first;
    if (is_exclusive) {
        _Pragma("unroll 8") for (int64 at = 0; at < length; at++) {
            Value next = value_of(source[at], 0);
            target[at] = element_of(carry);
            carry = combine(carry, next, INPUT);
        }
    } else {
        _Pragma("unroll 8") for (int64 at = 0; at < length; at++) {
            carry = combine(carry, value_of(source[at], 0), INPUT);
            target[at] = element_of(carry);
        }
    }
#else
    SHARED Element tile[PADDED_TILE];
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
#endif
}
