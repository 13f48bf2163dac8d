// The last pass of sumByKey. It is a scan that stores only where a segment starts, which is also where the one before it has ended.

kernel void IN_GROUPS write_sums(
        INPUT_PARAMETERS, int64 run_length, GLOBAL const char* totals, GLOBAL Key* distinct_keys, GLOBAL Number* sums) {
    SHARED Value room[ROOM];
    SHARED Element tile[PADDED_TILE];
    Value carry = combine_runs((GLOBAL const Value*) totals, group_id(0), room, INPUT);
    FOR_EACH_TILE(count, run_length) {
        Element own[ITEMS];
        load_tile(own, first, length, INPUT);
        to_blocked(own, tile);
        Value total, in_tile = scan_group(combine_blocked(own, first, length, INPUT), &total, room, INPUT);
        Value before = combine(carry, in_tile, INPUT);
        UNROLLED for (int k = 0; k < ITEMS; k++) {
            if (BLOCKED(k) >= length) continue;
            int64 index = first + BLOCKED(k);
            if (own[k].starts_segment != 0) {
                distinct_keys[before.segments] = keys[index];
                if (index > 0) sums[before.segments - 1] = (Number) before.sum;
            }
            before = combine(before, value_of(own[k], index), INPUT);
            if (index == count - 1) sums[before.segments - 1] = (Number) before.sum;
        }
        carry = combine(carry, total, INPUT);
    }
}
