// The first pass of a selection. It keeps one bit for each element of an input of zeros and ones, and counts the ones of each run.

// A mask has the bits of the ITEMS elements that one work item has when they are blocked.
kernel void IN_GROUPS mark(INPUT_PARAMETERS, int64 run_length, GLOBAL char* totals, GLOBAL unsigned short* masks) {
    SHARED Value room[ROOM];
    SHARED Element tile[PADDED_TILE];
    Value total = 0;
    FOR_EACH_TILE(count, run_length) {
        Element own[ITEMS];
        load_tile(own, first, length, INPUT);
        to_blocked(own, tile);
        int mask = 0;
        UNROLLED for (int k = 0; k < ITEMS; k++) mask |= own[k] << k;
        if (BLOCKED(0) < length) {
            mask &= (1 << int_min(length - BLOCKED(0), ITEMS)) - 1;
            masks[first / ITEMS + ITEM] = mask;
            total += int_bit_count(mask);
        }
        BARRIER;
    }
    total = combine_group(total, room, INPUT);
    if (ITEM == 0) ((GLOBAL Value*) totals)[group_id(0)] = total;
}
