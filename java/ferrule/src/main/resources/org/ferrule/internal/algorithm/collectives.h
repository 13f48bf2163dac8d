// What a group computes together with an operator. Values are always combined in the same order, so a result is the same each time.

#ifdef __CUDACC__

#define ROW 32
#define ROOM (GROUP / ROW)
#define ROW_TOTAL(row) (row)

HELPER Value from_earlier_lane(Value value, int distance) {
    int words[(sizeof(Value) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    UNROLLED for (int& word : words) word = __shfl_up_sync(~0u, word, distance);
    memcpy(&value, words, sizeof value);
    return value;
}

#else

// Each row has its total after its values, which also spreads the rows over the banks of local memory.
#define ROW 16
#define ROOM (GROUP + GROUP / ROW)
#define ROW_TOTAL(row) ((row) * (ROW + 1) + ROW)

#endif

// Returns the combination of the values of all earlier work items, and sets `total` to that of all. `room` has ROOM values. The
// group is scanned in rows, each of which is a warp on CUDA.
HELPER Value scan_group(Value value, Value* total, LOCAL Value* room, INPUT_PARAMETERS) {
#if GROUP == 1
    *total = value;
    return identity(INPUT);
#else
    int row = ITEM / ROW, lane = ITEM % ROW;
#ifdef __CUDACC__
    UNROLLED for (int distance = 1; distance < ROW; distance *= 2) {
        Value earlier = from_earlier_lane(value, distance);
        if (lane >= distance) value = combine(earlier, value, INPUT);
    }
    if (lane == ROW - 1) room[ROW_TOTAL(row)] = value;
    Value in_row = from_earlier_lane(value, 1);
    BARRIER;
#else
    room[ITEM + row] = value;
    BARRIER;
    if (ITEM < GROUP / ROW) {
        LOCAL Value* values = room + ITEM * (ROW + 1);
        Value so_far = values[0];
        for (int at = 1; at < ROW; at++) {
            Value next = values[at];
            values[at] = so_far;
            so_far = combine(so_far, next, INPUT);
        }
        values[ROW] = so_far;
    }
    BARRIER;
    Value in_row = room[ITEM + row];
#endif
    Value before = identity(INPUT), all = room[ROW_TOTAL(0)];
    for (int other = 1; other < GROUP / ROW; other++) {
        if (other == row) before = all;
        all = combine(all, room[ROW_TOTAL(other)], INPUT);
    }
    BARRIER;
    *total = all;
    if (lane > 0) before = combine(before, in_row, INPUT);
    return before;
#endif
}

HELPER Value combine_group(Value value, LOCAL Value* room, INPUT_PARAMETERS) {
    Value total;
    scan_group(value, &total, room, INPUT);
    return total;
}

// Returns the combination of the totals of the first runs.
HELPER Value combine_runs(GLOBAL const Value* totals, int runs, LOCAL Value* room, INPUT_PARAMETERS) {
    int share = (runs + GROUP - 1) / GROUP;
    Value value = identity(INPUT);
    for (int k = 0; k < share; k++) {
        int run = COMMUTES ? STRIPED(k) : ITEM * share + k;
        if (run < runs) value = combine(value, totals[run], INPUT);
    }
    return combine_group(value, room, INPUT);
}
