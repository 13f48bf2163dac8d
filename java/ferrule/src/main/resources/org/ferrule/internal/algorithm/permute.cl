// Gather and scatter. `count` is the number of indices, and `limit` the length of the array that they point into.

#define PERMUTE_PARAMETERS                                                                                       \
    int64 count, int64 run_length, ARRAY(const int, indices), int64 limit, ARRAY(const Word, from), ARRAY(Word, to), \
    GLOBAL int* failures, int ticket, int origin, int first_check

// Runs a statement for each index that is in bounds, with its own position `at`.
#define FOR_EACH_INDEX(statement)                                                \
    FOR_EACH_TILE(count, run_length) {                                           \
        for (int64 at = first + ITEM; at < first + length; at += GROUP) {        \
            int index = ELEMENTS(const int, indices)[at];                        \
            if (index < 0 || index >= limit) REPORT(0, index, long_min(limit, ~MIN_INT)); \
            else statement;                                                      \
        }                                                                        \
    }

kernel void IN_GROUPS gather_items(PERMUTE_PARAMETERS) {
    FOR_EACH_INDEX(ELEMENTS(Item, to)[at] = ELEMENTS(const Item, from)[index])
}

kernel void IN_GROUPS scatter_items(PERMUTE_PARAMETERS) {
    FOR_EACH_INDEX(ELEMENTS(Item, to)[index] = ELEMENTS(const Item, from)[at])
}

// An item of several words could end up as a mixture of those with the same index. So one winner is first chosen for each index.
kernel void IN_GROUPS choose_winners(PERMUTE_PARAMETERS, GLOBAL int64* winners) {
    FOR_EACH_INDEX(winners[index] = at)
}

kernel void IN_GROUPS scatter_winners(PERMUTE_PARAMETERS, GLOBAL const int64* winners) {
    FOR_EACH_INDEX(if (winners[index] == at) ELEMENTS(Item, to)[index] = ELEMENTS(const Item, from)[at])
}

kernel void IN_GROUPS copy_items(int64 count, int64 run_length, ARRAY(const Word, from), GLOBAL Word* to) {
    FOR_EACH_TILE(count, run_length) {
        for (int64 at = first + ITEM; at < first + length; at += GROUP) ((GLOBAL Item*) to)[at] = ELEMENTS(const Item, from)[at];
    }
}
